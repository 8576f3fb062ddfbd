import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";
import { FwError, type Settings } from "@fireworks/core";
import type { Counts } from "@fireworks/store";

const NOUNS = {
  namespace: "namespaces",
  secret: "secrets",
  release: "deploys",
  entity: "packages, triggers and the like",
  activation: "activation records",
} as const;

const describe = (counts: Counts): string =>
  Object.entries(NOUNS)
    .map(([kind, noun]) => `${noun}: ${counts[kind as keyof Counts] ?? 0}`)
    .join(", ");

/** These commands open the store itself, since no key of the API may read secrets. */
function localSettings(command: string): Settings {
  const settings = currentSettings();
  if (!settings.remoteUrl) return settings;
  throw new FwError("BAD_SETTING", `\`fw ${command}\` works on this host's own store, and FW_URL names a remote one.`, {
    remedy: "Unset FW_URL, and run it on a host of that installation.",
  });
}

export const exportCommand: AddCommand = (program, output) =>
  program
    .command("export")
    .description("write all of the installation's data to a file; keys and secrets stay encrypted")
    .argument("<file>")
    .action(async (file) => {
      const settings = localSettings("export");
      const { exportStore, keyFileIn, openStore } = await import("@fireworks/store");
      const keyFile = keyFileIn(settings.home);
      if (!existsSync(keyFile)) {
        throw new FwError("NOT_FOUND", `There is no installation in ${settings.home}.`, { remedy: "Check FW_HOME." });
      }
      await using stack = new AsyncDisposableStack();
      const store = stack.use(await openStore(settings));
      // An earlier backup of this name stays whole until the new one is.
      const partial = stack.adopt(`${file}.${process.pid}.partial`, (path) => rm(path, { force: true }));
      let counts: Counts;
      try {
        counts = await exportStore(store, createWriteStream(partial, { mode: 0o600, flush: true }));
        await rename(partial, file);
      } catch (cause) {
        if (cause instanceof FwError) throw cause;
        throw new FwError("BAD_REQUEST", `${file} cannot be written: ${(cause as Error).message}`, { cause });
      }
      output.result(
        { file, keyFile, counts },
        `Wrote ${file} (${describe(counts)}).\nIt opens only with ${keyFile}: keep a copy of that apart from it.`,
      );
    });

export const importCommand: AddCommand = (program, output) =>
  program
    .command("import")
    .description("load a file from `fw export` into this installation's store")
    .argument("<file>")
    .option("--force", "replace the keys, secrets and functions that are there already")
    .action(async (file, { force = false }) => {
      const settings = localSettings("import");
      const { importStore, keyFileIn, openStore, readBackupHeader, Sealer } = await import("@fireworks/store");
      const { tryLock } = await import("@fireworks/native");
      const keyProof = await readBackupHeader(file);
      // The key is checked before the store is opened, since opening would make a new key where there is none.
      const sealer = await Sealer.load(keyFileIn(settings.home), true);
      sealer.verify(keyProof, file);
      const needsLock = !settings.couchdb;
      using lock = needsLock ? tryLock(join(settings.home, "daemon.lock")) : undefined;
      if (needsLock && !lock) {
        throw new FwError("CONFLICT", "The platform is running.", { remedy: "Stop it with `fw down` first." });
      }
      await using store = await openStore(settings);
      const counts = await importStore(store, file, force);
      output.result({ counts }, `Imported ${describe(counts)}.`);
    });
