import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { FwError } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";
import { parse } from "smol-toml";
import { z } from "zod";

const Table = z.record(z.string(), z.unknown());
const Texts = z.record(z.string(), z.string());

const Pyproject = z.object({
  project: z
    .object({
      name: z.string().optional(),
      version: z.string().optional(),
      "requires-python": z.string().optional(),
      dependencies: z.array(z.string()).optional(),
      dynamic: z.array(z.string()).optional(),
      "entry-points": z.record(z.string(), Texts).optional(),
    })
    .optional(),
  "build-system": z.object({ "build-backend": z.string().optional() }).optional(),
  tool: z
    .object({
      poetry: z
        .object({ name: z.string().optional(), version: z.string().optional(), dependencies: Table.optional() })
        .optional(),
      uv: z
        .object({
          sources: Table.optional(),
          workspace: z.object({ members: z.array(z.string()).optional() }).optional(),
        })
        .optional(),
    })
    .optional(),
});
export type Pyproject = z.infer<typeof Pyproject>;

const Pipfile = z.object({
  packages: Table.optional(),
  requires: z.object({ python_version: z.string().optional() }).optional(),
});

function readToml<Schema extends z.ZodType>(source: string, name: string, schema: Schema): z.infer<Schema> {
  const path = join(source, name);
  try {
    return schema.parse(existsSync(path) ? parse(decodeFile(readFileSync(path))) : {});
  } catch (cause) {
    const fault = cause instanceof z.ZodError ? z.prettifyError(cause) : (cause as Error).message;
    throw new FwError("DEPENDENCIES_FAILED", `${name} cannot be read: ${fault}`, { cause });
  }
}

export const readPyproject = (source: string): Pyproject => readToml(source, "pyproject.toml", Pyproject);
export const readPipfile = (source: string): z.infer<typeof Pipfile> => readToml(source, "Pipfile", Pipfile);

/** Whether the project's own build backend has to run: for metadata that is worked out from the source, or native code. */
export function mustBeBuilt(source: string, { project, "build-system": system }: Pyproject): boolean {
  const isNative = /maturin|scikit|meson/.test(system?.["build-backend"] ?? "") || existsSync(join(source, "setup.py"));
  return (
    project !== undefined &&
    (isNative || (project.dynamic ?? []).some((field) => /^(?:version|dependencies)$/.test(field)))
  );
}

/** The paths that tables of dependencies name, and the members of a uv workspace. */
export function localPaths(source: string, { tool }: Pyproject, pipfilePackages: unknown): string[] {
  const pathsIn = (value: unknown): string[] =>
    Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, item]) =>
      (key === "path" || key === "file") && typeof item === "string" ? [posix.normalize(item)] : pathsIn(item),
    );
  const members = globSync(tool?.uv?.workspace?.members ?? [], { cwd: source });
  return [...pathsIn([tool?.uv?.sources, tool?.poetry?.dependencies, pipfilePackages]), ...members];
}

/**
 * A project runs from its source, and is not installed, so that a change to it installs nothing. It may still ask
 * `importlib.metadata` for its own version or plugins, which is answered from this record.
 */
export function recordAsInstalled(sitePackages: string, { project, tool }: Pyproject): void {
  const { name, version } = { ...tool?.poetry, ...project };
  if (!name || !version) return;
  const folder = join(
    sitePackages,
    `${name.toLowerCase().replace(/\W+/g, "_")}-${version.replace(/[^\w.+]/g, "_")}.dist-info`,
  );
  const groups = Object.entries(project?.["entry-points"] ?? {}).flatMap(([group, points]) => [
    `[${group}]`,
    ...Object.entries(points).map((point) => point.join(" = ")),
  ]);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "METADATA"), `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`);
  writeFileSync(join(folder, "entry_points.txt"), groups.join("\n"));
}
