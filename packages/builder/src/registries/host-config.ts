/** Where the host gets its packages, as npm and pip are configured for the user who runs the platform. */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { decodeFile } from "@fireworks/core/decode-file";
import { parse } from "ini";

export const PUBLIC_REGISTRY = "https://registry.npmjs.org/";
export const PUBLIC_INDEX = "https://pypi.org/simple/";

type Variables = Record<string, string | undefined>;

export interface Upstream {
  /** It ends in a slash, and holds no credentials. */
  url: string;
  authorization: string | undefined;
}

export interface HostConfig {
  registry: Upstream;
  /** The registries of npm's scopes, by names such as `@shop`. */
  scopes: Map<string, Upstream>;
  /** The Python index, and any extra ones. */
  indexes: Upstream[];
  /** PEM text, to trust beside the usual authorities. */
  authorities: string[];
  proxy: string | undefined;
}

export function readHostConfig(env: Variables): HostConfig {
  const npm = npmSettings(env);
  const pip = pipSettings(env);
  const scopes = new Map<string, Upstream>();
  for (const [name, url] of Object.entries(npm)) {
    const [, scope] = /^(@[^:]+):registry$/.exec(name) ?? [];
    if (scope && url) scopes.set(scope, npmUpstream(url, npm));
  }
  const indexes = [pip["index-url"] || PUBLIC_INDEX, ...(pip["extra-index-url"]?.split(/\s+/) ?? [])];
  return {
    registry: npmUpstream(npm.registry || PUBLIC_REGISTRY, npm),
    scopes,
    indexes: indexes.filter((url) => /^https?:/.test(url)).map(upstreamOf),
    authorities: [npm.cafile, pip.cert, env.SSL_CERT_FILE].map(textOf).filter(Boolean),
    proxy: npm["https-proxy"] || npm.proxy || pip.proxy,
  };
}

const textOf = (path: string | undefined): string => (path && existsSync(path) ? decodeFile(readFileSync(path)) : "");

/** The variables that begin with the prefix, by the names that a configuration file gives them. */
function settingsIn(env: Variables, prefix: RegExp): Variables {
  const settings: Variables = {};
  for (const [variable, value] of Object.entries(env)) {
    const name = variable.replace(prefix, "");
    if (name === variable || !value) continue;
    settings[name.startsWith("//") ? name : name.toLowerCase().replace(/(?!^)_/g, "-")] = value;
  }
  return settings;
}

function npmSettings(env: Variables): Variables {
  const fromVariables = settingsIn(env, /^npm_config_/i);
  const files = [
    fromVariables.globalconfig ?? "/etc/npmrc",
    fromVariables.userconfig ?? join(env.HOME ?? homedir(), ".npmrc"),
  ];
  const expanded = (text: string): string => text.replace(/\$\{(\w+)\??\}/g, (_, name: string) => env[name] ?? "");
  return Object.assign({}, ...files.map((file) => parse(expanded(textOf(file)))), fromVariables);
}

function pipSettings(env: Variables): Variables {
  const home = env.HOME ?? homedir();
  const folders = [
    "/etc/xdg/pip",
    "/etc",
    join(home, ".pip"),
    join(env.XDG_CONFIG_HOME ?? join(home, ".config"), "pip"),
  ];
  const settings: Variables = {};
  for (const file of [...folders.map((folder) => join(folder, "pip.conf")), env.PIP_CONFIG_FILE]) {
    // In pip's files a value goes on over the indented lines that follow it.
    const sections = parse(textOf(file).replace(/\r?\n[ \t]+(?=\w+:\/\/)/g, " "));
    for (const [name, value] of Object.entries({ ...sections.global, ...sections.install })) {
      settings[name.replaceAll("_", "-")] = String(value);
    }
  }
  return { ...settings, ...settingsIn(env, /^PIP_/) };
}

function upstreamOf(address: string): Upstream {
  const url = new URL(address.replace(/\/?$/, "/"));
  const credentials = url.username && decodeURIComponent(`${url.username}:${url.password}`);
  return { url: url.origin + url.pathname, authorization: credentials ? basic(credentials) : undefined };
}

const basic = (credentials: string): string => `Basic ${Buffer.from(credentials).toString("base64")}`;

/** npm keeps credentials under the address that they are for, or under one that leads to it. */
function npmUpstream(address: string, settings: Variables): Upstream {
  const upstream = upstreamOf(address);
  const parts = upstream.url.replace(/^\w+:/, "").split("/");
  for (let length = parts.length - 1; length > 2; length--) {
    const place = parts.slice(0, length).join("/");
    const setting = (name: string): string | undefined => settings[`${place}/:${name}`] || settings[`${place}:${name}`];
    if (setting("_authToken")) return { ...upstream, authorization: `Bearer ${setting("_authToken")}` };
    if (setting("_auth")) return { ...upstream, authorization: `Basic ${setting("_auth")}` };
    if (setting("username")) {
      const password = Buffer.from(setting("_password") ?? "", "base64");
      return { ...upstream, authorization: basic(`${setting("username")}:${password}`) };
    }
  }
  return upstream;
}
