import type { TenantView } from "@fireworks/controller";
import type { AddCommand } from "../command.ts";
import { allowRule, namespaceName, repeatable, wholeNumber } from "../flag-values.ts";
import { formatTable } from "../format.ts";

const limit = wholeNumber(1, 10_000_000);

export const namespaceCommand: AddCommand = (program, output, connector) => {
  const namespace = program
    .command("namespace")
    .description("give others a namespace, with a key and limits of its own");

  for (const [verb, description] of [
    ["create", "make a namespace, and print its key"],
    ["set", "change its limits; those left out stay"],
  ] as const) {
    namespace
      .command(verb)
      .description(description)
      .argument("<name>", "", namespaceName)
      .option("--concurrent <calls>", "calls open at once", limit)
      .option("--calls-per-minute <calls>", "", limit)
      .option("--fires-per-minute <firings>", "", limit)
      .option("--sequence-steps <steps>", "", limit)
      .option(
        "--allow <host:port|cidr[:port]>",
        "what its functions and feeds may reach; repeatable",
        repeatable(allowRule),
      )
      .option("--no-allow", "take all such grants back")
      .option("--domain <host>", "a host name that its functions may use; repeatable", repeatable(String))
      .option("--no-domain", "take all of those back")
      .option("--new-key", "replace its key")
      .action(async (name, { allow, domain, ...flags }) => {
        const api = await connector.api();
        const path = ["tenants", name];
        // This fails for a namespace that does not exist, which the PUT below would create.
        if (verb === "set") await api.send({ path });
        const body = JSON.stringify({
          ...flags,
          allow: allow === false ? [] : allow,
          domains: domain === false ? [] : domain,
        });
        const tenant = await api.json<TenantView>({ method: "PUT", path, query: { overwrite: verb === "set" }, body });
        const rows = Object.entries(tenant).map(([field, value]) => [field, String(value) || "-"]);
        output.result(tenant, formatTable(rows));
      });
  }

  namespace
    .command("list")
    .description("list the namespaces, with their keys")
    .action(async () => {
      const api = await connector.api();
      const tenants = await api.json<TenantView[]>({ path: ["tenants"] });
      const rows = tenants.map(({ name, key, allow }) => [name, key, allow.join(", ")]);
      output.result(tenants, formatTable([["NAME", "KEY", "ALLOW"], ...rows]));
    });

  namespace
    .command("delete")
    .description("delete a namespace that is empty")
    .argument("<name>")
    .option("--force", "with all that is in it")
    .action(async (name, { force }) => {
      const api = await connector.api();
      await api.send({ method: "DELETE", path: ["tenants", name], query: { force } });
      output.result({ name }, `Deleted ${name}.`);
    });
};
