import { FwError, type Settings } from "@fireworks/core";
import { ApiClient } from "./api-client.ts";
import { findDaemon } from "./daemon/daemon-file.ts";
import type { Description } from "./daemon/platform.ts";

export type PlatformStatus = Description & { version: string; functions: number };

export interface Connection {
  api: ApiClient;
  status: PlatformStatus;
}

/** The remote installation if FW_URL names one; else the local one, started if need be. */
export async function connect(settings: Settings, say: (line: string) => void): Promise<ApiClient> {
  return remoteApi(settings) ?? (await reachOrStart(settings, say)).api;
}

export async function reachOrStart(settings: Settings, say: (line: string) => void): Promise<Connection> {
  const running = await reach(settings);
  if (!running) {
    const { startDaemon } = await import("./daemon/start-daemon.ts");
    return startDaemon(settings, say, () => reach(settings));
  }
  const { vmm, egress } = running.status;
  if (
    !settings.remoteUrl &&
    running.status.role === "all" &&
    ((settings.vmm ?? vmm) !== vmm || (settings.egress === "off" && egress !== "off"))
  ) {
    say(`warning: The platform runs with FW_VMM=${vmm} FW_EGRESS=${egress}. New settings apply after \`fw down\`.`);
  }
  return running;
}

/** Undefined if the local platform is not taking calls. A remote one must answer. */
export async function reach(settings: Settings): Promise<Connection | undefined> {
  const remote = remoteApi(settings);
  if (remote) return describe(remote);
  const { endpoint, role } = findDaemon(settings.home) ?? {};
  if (role === "invoker") {
    throw new FwError("BAD_SETTING", `${settings.home} runs an invoker alone, which has no API.`, {
      remedy: "Set FW_URL and FW_KEY to those of a controller.",
    });
  }
  if (!endpoint) return undefined;
  try {
    const connection = await describe(new ApiClient(endpoint));
    connection.api.publicUrl = connection.status.tlsUrl;
    return connection;
  } catch (error) {
    if (FwError.from(error).code === "UNAVAILABLE") return undefined;
    throw error;
  }
}

async function describe(api: ApiClient): Promise<Connection> {
  return { api, status: await api.json<PlatformStatus>({ path: ["status"] }) };
}

function remoteApi({ remoteUrl: url, remoteKey: key }: Settings): ApiClient | undefined {
  if (!url) return undefined;
  if (!/^https?:\/\//i.test(url)) throw new FwError("BAD_SETTING", "FW_URL must start with http:// or https://.");
  if (!key) {
    throw new FwError("BAD_SETTING", "FW_URL is set, but FW_KEY is not.", {
      remedy: "Set FW_KEY to the key that `fw status` shows on that host.",
    });
  }
  return new ApiClient({ url, key: key.trim() });
}
