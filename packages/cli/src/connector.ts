import type { ClusterView } from "@fireworks/controller";
import { FwError, parseSettings, type Role, type Settings } from "@fireworks/core";
import { ApiClient, type Endpoint } from "./api-client.ts";

/** What `GET /api/v1/status` answers. */
export type PlatformStatus = ClusterView & {
  version: string;
  functions: number;
  pid: number;
  home: string;
  role: Role;
  egress: Settings["egress"];
  bus: string;
  store: string;
  /** Where others reach the API, if that is by TLS. */
  tlsUrl?: string;
};

export interface Connection {
  api: ApiClient;
  status: PlatformStatus;
}

/** The platform on this host. The CLI knows nothing of how it runs, only how to ask for it. */
export interface LocalPlatform {
  /** Absent if it does not run. It has no endpoint while it starts or stops. */
  find(settings: Settings): Promise<{ role: Role; endpoint?: Endpoint | undefined } | undefined>;
  /** Starts it in the background, and resolves with what `reach` finds once it takes calls. */
  start(settings: Settings, reach: () => Promise<Connection | undefined>): Promise<Connection>;
}

/** Finds the installation that commands work on: the one that FW_URL names, or else the local one. */
export class Connector {
  readonly #local: LocalPlatform;
  readonly #say: (line: string) => void;

  constructor(local: LocalPlatform, say: (line: string) => void) {
    this.#local = local;
    this.#say = say;
  }

  /** A local installation is started if need be. */
  async api(): Promise<ApiClient> {
    const settings = parseSettings(process.env);
    return remoteApi(settings) ?? (await this.reachOrStart(settings)).api;
  }

  async reachOrStart(settings: Settings): Promise<Connection> {
    const running = await this.reach(settings);
    if (!running) return this.#local.start(settings, () => this.reach(settings));
    if (!settings.remoteUrl && runsWithOtherSettings(running.status, settings)) {
      const { vmm, egress } = running.status;
      this.#say(
        `warning: The platform runs with FW_VMM=${vmm} FW_EGRESS=${egress}. New settings apply after \`fw down\`.`,
      );
    }
    return running;
  }

  /** Undefined if the local platform is not taking calls. A remote one must answer. */
  async reach(settings: Settings): Promise<Connection | undefined> {
    const remote = remoteApi(settings);
    if (remote) return describe(remote);
    const { endpoint, role } = (await this.#local.find(settings)) ?? {};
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
}

function runsWithOtherSettings({ role, vmm, egress }: PlatformStatus, wanted: Settings): boolean {
  const hasOtherSandbox = wanted.vmm !== undefined && wanted.vmm !== vmm;
  const hasUnwantedEgress = wanted.egress === "off" && egress !== "off";
  return role === "all" && (hasOtherSandbox || hasUnwantedEgress);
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
