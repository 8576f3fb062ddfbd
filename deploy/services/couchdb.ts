import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { ensureEnvironment } from "../host/toolchain.ts";
import type { Service, Setting } from "./service.ts";

/** With no node name, Erlang opens no port of its own. The rest keeps its idle threads from spinning. */
const VM_ARGS =
  "-kernel error_logger silent\n-sasl sasl_error_logger false\n+Bd -noinput\n+sbwt none\n+sbwtdcpu none\n+sbwtdio none\n+SDio 16\n";

/** CouchDB always has a port without TLS. Beside one with TLS, that is any free one, and no client is told of it. */
function listeners({ host, couchdbPort, tls }: Setting): string {
  if (!tls) return `[chttpd]\nbind_address = ${host}\nport = ${couchdbPort}`;
  return `[chttpd]
bind_address = ${host}
port = 0
[ssl]
enable = true
port = ${couchdbPort}
cert_file = ${tls.certificate}
key_file = ${tls.key}`;
}

const urlOf = ({ host, couchdbPort, couchdbPassword, tls }: Setting): string =>
  `${tls ? "https" : "http"}://admin:${couchdbPassword}@${host}:${couchdbPort}`;

const configuration = (folder: string, setting: Setting): string => `[couchdb]
single_node = true
database_dir = ${folder}/data
view_index_dir = ${folder}/data
[cluster]
n = 1
q = 1
${listeners(setting)}
[smoosh]
state_dir = ${folder}/data
[log]
level = warning
[admins]
admin = ${setting.couchdbPassword}
`;

export const couchdb: Service = {
  title: "CouchDB",
  async prepare(settings, say, folder, setting) {
    const prefix = await ensureEnvironment(settings, say, "couchdb");
    // The link in the environment's own bin does not find Erlang.
    const home = join(prefix, "lib/couchdb");
    await writeFile(join(folder, "local.ini"), configuration(folder, setting));
    await writeFile(join(folder, "vm.args"), VM_ARGS);
    return {
      program: join(home, "bin/couchdb"),
      args: ["-couch_ini", join(home, "etc/default.ini"), join(folder, "local.ini")],
      env: { COUCHDB_ARGS_FILE: join(folder, "vm.args") },
    };
  },
  async isReady(setting) {
    const { tls } = setting;
    const options = { ca: tls && (await readFile(tls.certificate)), agent: false, signal: AbortSignal.timeout(2000) };
    // Only this one has the password, so another server on the port is not taken for it.
    const request = (tls ? https : http).get(`${urlOf(setting)}/_all_dbs`, options);
    // A server that does not answer yet is not ready, and is asked again.
    const [reply] = await once(request, "response").catch(() => []);
    request.destroy();
    return reply?.statusCode === 200;
  },
  variables: (setting) => ({
    FW_COUCHDB: urlOf(setting),
    ...(setting.tls && { FW_COUCHDB_CA: setting.tls.certificate }),
  }),
};
