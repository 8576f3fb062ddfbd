import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { annotate, locateEntry } from "@fireworks/annotator";
import { listTree, packLayer, unpackLayers } from "@fireworks/native/layer-archive";

const SAMPLE = `const { join } = require("node:path");
class Shelf { add(item) { return [item].map((name) => join("a", \`\${name}\`)); } }
exports.main = async ({ count = 1 }) => { for (let i = 0; i < count; i++) new Shelf().add(i); return {}; };`;

/** Takes the path of a small build before the builder's snapshot, so that no deploy waits for that code to compile. */
export async function rehearse(): Promise<void> {
  using source = mkdtempDisposableSync(join(tmpdir(), "rehearsal-"));
  using copy = mkdtempDisposableSync(join(tmpdir(), "rehearsal-"));
  const root = source.path;
  writeFileSync(join(root, "index.js"), SAMPLE);
  await annotate({ runtime: "nodejs", root, entry: locateEntry({ runtime: "nodejs", root }), jit: true, python: "" });
  await unpackLayers([async () => packLayer(root, listTree(root))], copy.path);
}
