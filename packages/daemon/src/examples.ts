import type { CommandUnknownOpts } from "@commander-js/extra-typings";

/** Each is shown in the help of the command that it runs, and of that command's parents. */
export const EXAMPLES = [
  "init shop --runtime python",
  "dev",
  "dev hello.js --port 8080",
  "dev --vm",
  "deploy hello.js",
  `deploy api --public --memory 512 --warmup '{"id":1}'`,
  "deploy",
  "deploy api --no-promote",
  `invoke hello '{"name":"Ada"}'`,
  "invoke report @input.json --async",
  `burst sort '{"count":1000}' --size 8`,
  "pipeline run grayscale.json --input in.mp4 --output out.mp4",
  "pipeline run blend.json --input a.mp4 --input b.mp4 --output dash/out.mpd --schedule streaming",
  "list --json",
  "logs hello -f",
  "logs --status error --since 1h --grep timeout",
  "activations hello -n 50",
  "activation 9f2c41d07be84a55b1c0e3d6a7f81234",
  "inspect hello",
  "replay 9f2c41d07be84a55b1c0e3d6a7f81234",
  "replay billing --since 2h --grep timeout",
  "config hello",
  "config hello --env LEVEL=debug --memory 512 --unset public",
  "versions hello",
  "promote hello 0.0.4 --weight 10",
  "promote hello 0.0.4",
  "rollback hello",
  "rollback hello 0.0.3",
  "delete hello",
  "secret set TOKEN",
  "secret list",
  "secret delete TOKEN",
  "annotate primes.py",
  "sequence checkout validate charge",

  "trigger create nightly --action report --cron '0 3 * * *'",
  "trigger create orders --action ship --kafka kafka.example:9092 --topic orders",
  "trigger fire nightly",
  "trigger list",
  "trigger delete nightly",

  "key create --scope invoke --function hello",
  "key list",
  "key revoke 0b6f3c1e-52d7-4a90-8c11-7e5a9d2f4b36",
  "namespace create team --concurrent 100",
  "namespace set team --new-key",
  "namespace list",
  "namespace delete team",
  "console",
  "up",
  "down",
  "status --json",
  "serve --role invoker",
  "setup",
  "doctor",
  "uninstall",
  "service install",
  "service uninstall",
  "services up",
  "services serve",
  "services down kafka",
  "bench start --rounds 5",
  "bench paper --out figures",
  "export backup.gz",
  "import backup.gz",
];

export function addExamples(parent: CommandUnknownOpts, prefix = ""): void {
  for (const command of parent.commands) {
    const path = `${prefix}${command.name()} `;
    const own = EXAMPLES.filter((example) => `${example} `.startsWith(path));
    command.addHelpText("after", `\nExamples:\n${own.map((example) => `  fw ${example}`).join("\n")}`);
    addExamples(command, path);
  }
}
