import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ensureEnvironment } from "../host/toolchain.ts";
import type { Plan, Service } from "./service.ts";

/** With no node name, Erlang opens no port of its own. The rest keeps its idle threads from spinning. */
const VM_ARGS =
  "-kernel error_logger silent\n-sasl sasl_error_logger false\n+Bd -noinput\n+sbwt none\n+sbwtdcpu none\n+sbwtdio none\n+SDio 16\n";

const configuration = (folder: string, { host, couchdbPort, couchdbPassword }: Plan): string => `[couchdb]
single_node = true
database_dir = ${folder}/data
view_index_dir = ${folder}/data
[cluster]
n = 1
q = 1
[chttpd]
bind_address = ${host}
port = ${couchdbPort}
[smoosh]
state_dir = ${folder}/data
[log]
level = warning
[admins]
admin = ${couchdbPassword}
`;

export const couchdb: Service = {
  title: "CouchDB",
  async prepare(settings, say, folder, plan) {
    const prefix = await ensureEnvironment(settings, say, "couchdb");
    // The link in the environment's own bin does not find Erlang.
    const home = join(prefix, "lib/couchdb");
    await writeFile(join(folder, "local.ini"), configuration(folder, plan));
    await writeFile(join(folder, "vm.args"), VM_ARGS);
    return {
      program: join(home, "bin/couchdb"),
      args: ["-couch_ini", join(home, "etc/default.ini"), join(folder, "local.ini")],
      env: { COUCHDB_ARGS_FILE: join(folder, "vm.args") },
    };
  },
  async isReady({ host, couchdbPort, couchdbPassword }) {
    // Only this one has the password, so another server on the port is not taken for it.
    const headers = { authorization: `Basic ${btoa(`admin:${couchdbPassword}`)}` };
    const url = `http://${host}:${couchdbPort}/_all_dbs`;
    // A server that does not answer yet is not ready, and is asked again.
    const reply = await fetch(url, { headers, signal: AbortSignal.timeout(2000) }).catch(() => undefined);
    await reply?.body?.cancel();
    return reply?.ok ?? false;
  },
  variables: ({ host, couchdbPort, couchdbPassword }) => ({
    FW_COUCHDB: `http://admin:${couchdbPassword}@${host}:${couchdbPort}`,
  }),
};
