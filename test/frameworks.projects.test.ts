/** Projects as their frameworks' own generators make them, deployed with no flags but their size. */

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RUNS_LONG_CASES } from "./support/long-cases.ts";
import { usePlatform } from "./support/platform.ts";
import { edit, npx, uv } from "./support/project-tools.ts";

const platform = usePlatform();

async function get(target) {
  const reply = await platform.fw.request(target);
  return { status: reply.status, type: reply.headers.get("content-type"), text: await reply.text() };
}

test("Nest, with its decorators' metadata and a path of its tsconfig.json", async () => {
  await npx(platform.fw.folder, "@nestjs/cli@11 nest new nest --skip-git --skip-install --package-manager npm");
  const root = join(platform.fw.folder, "nest");
  edit(join(root, "tsconfig.json"), '"outDir"', '"paths": { "@app/*": ["./src/*"] }, "outDir"');
  edit(join(root, "src/app.controller.ts"), "./app.service", "@app/app.service");
  // The generator's linters and test runner take most of the install, and no part in the build.
  edit(
    join(root, "package.json"),
    /^ *"[^"]*(?:eslint|jest|prettier|supertest)[^"]*": "\^.*,\n|,\n *"typescript-eslint.*/gm,
    "",
  );
  await platform.deploy("nest", {}, "--memory", "512");
  expect(await get("nest")).toMatchObject({ status: 200, text: "Hello World!" });
});

test.each([{ outDir: "dist" }, {}])("decorators' metadata is written with no build, with %j", async (placing) => {
  const compilerOptions = { experimentalDecorators: true, emitDecoratorMetadata: true, module: "commonjs", ...placing };
  const files = {
    "package.json": JSON.stringify({ devDependencies: { typescript: "5" } }),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "src/api.ts": `const seen = {};
      (Reflect as any).metadata = (key, value) => () => { seen[key] = value.map((type) => type.name) };
      const illTyped: number = "text";
      class Engine {}
      @((_: any) => {}) class Car { constructor(engine: Engine) {} }
      export const handler = async () => seen;`,
  };
  await platform.deploy("decorated", files, "--handler", "src/api.handler");
  expect(JSON.parse((await get("decorated")).text)).toEqual({ "design:paramtypes": ["Engine"] });
});

test.runIf(RUNS_LONG_CASES)("Next.js renders a page on the server, and serves its assets", async () => {
  const choices =
    "--yes --empty --js --app --no-tailwind --no-linter --no-src-dir --skip-install --disable-git --use-npm";
  await npx(platform.fw.folder, `create-next-app@16 create-next-app next-site ${choices}`);
  const page = `import { Suspense } from "react";
    async function Greeting({ query }) { return <p>{"Hello " + (await query).who}</p> }
    export default function Page({ searchParams }) { return <Suspense><Greeting query={searchParams} /></Suspense> }`;
  await platform.deploy("next-site", { "app/page.js": page }, "--memory", "1024");
  const { text } = await get("next-site?who=Ada");
  expect(text).toContain("<p>Hello Ada</p>");
  const [script] = /\/_next\/static\/[^"]+\.js/.exec(text);
  expect(await get(`next-site${script}`)).toMatchObject({ status: 200, type: expect.stringContaining("javascript") });
});

test.runIf(RUNS_LONG_CASES)("SvelteKit is told which adapter it lacks, and with that one is served", async () => {
  await npx(platform.fw.folder, "sv sv create kit --template minimal --no-types --no-add-ons --no-install");
  expect(await platform.refused("kit", {})).toContain("Add @sveltejs/adapter-node");
  await npx(join(platform.fw.folder, "kit"), "sv sv add sveltekit-adapter=adapter:node --no-install --no-git-check");
  await platform.deploy("kit", {}, "--memory", "512");
  expect((await get("kit")).text).toContain("Welcome to SvelteKit");
});

test.for([
  ["from its apps' folders", ""],
  [
    "as collected",
    'STATIC_ROOT = BASE_DIR / "collected"\nSTORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.ManifestStaticFilesStorage"}}',
  ],
])("a Django site serves its admin's static files %s", async ([how, settings]) => {
  const name = how.replace(/\W+/g, "-");
  const root = join(platform.fw.folder, name);
  mkdirSync(root);
  await uv(root, "tool run --from=django==5.2.* django-admin startproject mysite .");
  edit(join(root, "mysite/settings.py"), "ALLOWED_HOSTS = []", `ALLOWED_HOSTS = ["*"]\nDEBUG = False\n${settings}`);
  await platform.deploy(name, { "requirements.txt": "django==5.2.*" });
  const login = await get(`${name}/admin/login/`);
  const [stylesheet] = /\/static\/admin\/css\/base[\w.]*\.css/.exec(login.text);
  expect(stylesheet.endsWith("/base.css")).toBe(settings === "");
  expect(await get(name + stylesheet)).toMatchObject({ status: 200, type: expect.stringContaining("text/css") });
  expect((await get(`${name}/static/..%2fmysite/settings.py`)).status).toBe(404);
});
