import { FreshTemplates } from "./fresh-templates.ts";
import type { TemplateHost } from "./host.ts";
import { SnapshotTemplates } from "./snapshot-templates.ts";
import type { Templates } from "./templates.ts";

/** Snapshots, where the sandbox can take them and the settings have not turned them off. */
export function openTemplates(host: TemplateHost): Promise<Templates> {
  const { guests } = host.sandbox;
  if (guests && host.settings.snapshots === "on") return SnapshotTemplates.open({ ...host, guests });
  return FreshTemplates.open(host);
}
