import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseSettings } from "@fireworks/core";
import { processTree } from "@fireworks/native";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { ensureEnvironment } from "../deploy/host/toolchain.ts";
import { expectText, launchBrowser, openConsole } from "./support/browser.ts";
import { CHECKOUT, eventually, isRunning, usePlatform } from "./support/platform.ts";
import { requireSealedNamespace } from "./support/sealed-world.ts";

beforeAll(() => {
  requireSealedNamespace();
  execFileSync("ip", ["link", "set", "lo", "up"]);
});
const platform = usePlatform();

const example = (name) => join(CHECKOUT, "examples/pipelines", name);
const program = async (environment) =>
  join(await ensureEnvironment(parseSettings(process.env), console.error, environment), "bin", environment);
let [ffmpeg] = [];

/** Three scenes. The first flickers ever more, which a chunk taken alone would mistake for a cut. The second is dark. */
beforeAll(async () => {
  const path = await program("ffmpeg");
  ffmpeg = (...args) => execFileSync(path, ["-v", "error", ...args], { cwd: platform.fw.folder, encoding: "utf8" });
  const scene = (source, frames) => `${source}s=96x64:r=10,trim=end_frame=${frames},format=yuv420p`;
  const flicker = "geq=lum='lum(X,Y)/4+96+3*N*(1-2*mod(N,2))':cb='cb(X,Y)':cr='cr(X,Y)'";
  const scenes = `${scene("testsrc2=", 13)},${flicker}[a];${scene("color=0x101010:", 9)}[b];${scene("smptebars=", 8)}[c]`;
  ffmpeg("-filter_complex", `${scenes};[a][b][c]concat=n=3`, "-g", "7", "my video.mp4");
  ffmpeg("-filter_complex", scene("mandelbrot=", 20), "short.mkv");
});

/** Each frame's time and hash. */
const framesOf = (...args) =>
  ffmpeg(...args, "-fps_mode", "passthrough", "-f", "framemd5", "-")
    .split("\n")
    .filter((line) => /^\d/.test(line))
    .map((line) => line.split(/, */).filter((_, column) => column === 2 || column === 5));
const gray = () => framesOf("-i", "my video.mp4", "-vf", "hue=s=0");

const words = (spec, output, ...flags) =>
  ["pipeline", "run", example(spec), "--input", "my video.mp4", "--output", output, "--workers", "2"].concat(flags);
const run = (...given) => platform.fw.json(...words(...given));

/** Waits until the run has a stage's call in a VM. */
const vmsOnceAt = (node) =>
  eventually(() => expect(journalOf("out.mp4")).toContain(`/${node}-`)).then(() => platform.fw.vmmPids());
const journalOf = (output) => readFileSync(join(platform.fw.folder, `${output}.journal`), "utf8");

test("a mistake is refused before any work", async () => {
  const { status, stderr } = await platform.fw.run(words("keep-scenes.json", "out.mp4"));
  expect([status, stderr]).toEqual([1, expect.stringMatching(/keep-scenes.json:7:19: There is no function named/)]);
  expect(await platform.fw.json("list")).toEqual([]);
});

test("grayscale gives plain ffmpeg's frames, and leaves no object", async () => {
  const { id, frames } = await run("grayscale.json", "gray.mp4", "--timeline", "timeline.svg");
  expect([frames, framesOf("-i", "gray.mp4")]).toEqual([30, gray()]);
  expect(globSync(["home/objects/*/*", "gray.mp4.*"], { cwd: platform.fw.folder })).toEqual([]);
  expect(readFileSync(join(platform.fw.folder, "timeline.svg"), "utf8")).toContain("encode from frame 20: done");
  expect(await platform.fw.api("GET", "namespaces/_/pipelines")).toMatchObject([{ id, state: "done" }]);
});

test("the console lists that run, and draws its workers", async () => {
  await using browser = await launchBrowser();
  const page = await openConsole(browser, platform.fw.status, "#/pipelines");
  await expectText(page, "Runs", /grayscale\S* done/);
  const drawing = page.getByRole("img", { name: /The workers of grayscale/ });
  await expect.poll(() => drawing.evaluate(({ naturalWidth }) => naturalWidth), { timeout: 60_000 }).toBeGreaterThan(0);
  expect(decodeURIComponent(await drawing.getAttribute("src"))).toContain("encode from frame 20: done");
});

test("it gives them too when one worker is killed and another stalls", async () => {
  const running = run("grayscale.json", "out.mp4");
  for (const pid of await vmsOnceAt("decode")) process.kill(pid, "SIGKILL");
  // The stalled one is a warm clone, so it is busy or takes the next call.
  const [stalled] = await vmsOnceAt("encode");
  for (const pid of await processTree(stalled)) process.kill(pid, "SIGSTOP");
  onTestFinished(() => void (isRunning(stalled) && process.kill(stalled, "SIGKILL")));
  const { attempts } = await running;
  expect(isRunning(stalled), "the command ends without waiting for the stalled call").toBe(true);
  expect(attempts.map(({ outcome }) => outcome)).toEqual(expect.arrayContaining(["failed", "beaten"]));
  expect(framesOf("-i", "out.mp4")).toEqual(gray());
});

test("an interrupted run resumes, and repeats no finished work", async () => {
  const options = { cwd: platform.fw.folder, env: platform.fw.env, stdio: "ignore" };
  const first = spawn(join(CHECKOUT, "fw"), words("grayscale.json", "resumed.mp4"), options);
  onTestFinished(() => void first.kill("SIGKILL"));
  await eventually(() => expect(journalOf("resumed.mp4")).toContain('"id":"gray '));
  first.kill("SIGKILL");
  await once(first, "exit");
  const finished = [...journalOf("resumed.mp4").matchAll(/"id":"(\w+ \d+) /g)].map(([, task]) => task);
  expect(existsSync(join(platform.fw.folder, "resumed.mp4"))).toBe(false);

  const { attempts } = await run("grayscale.json", "resumed.mp4");
  expect(attempts.filter(({ node, first }) => finished.includes(`${node} ${first}`))).toEqual([]);
  expect(framesOf("-i", "resumed.mp4")).toEqual(gray());
});

test("a user's function picks the scenes to keep", async () => {
  await platform.fw.deploy(example("bright-scenes.js"), "--layer", "ffmpeg", "--no-warmup");
  const { attempts } = await run("keep-scenes.json", "scenes.mp4");
  expect([...new Set(attempts.flatMap(({ node, first }) => (node === "pick" ? first : [])))]).toEqual([0, 13, 22]);
  const withoutTheDark = "select='not(between(n,13,21))',settb=1/10,setpts=N";
  expect(framesOf("-i", "scenes.mp4")).toEqual(framesOf("-i", "my video.mp4", "-vf", withoutTheDark));
});

test("blend streams to DASH, with its data on an S3 server", async () => {
  const data = join(platform.fw.folder, "s3");
  mkdirSync(join(data, "videos"), { recursive: true });
  const [user, password, address] = ["tester", "tester-password", "127.0.0.1:9100"];
  const env = { HOME: data, MINIO_ROOT_USER: user, MINIO_ROOT_PASSWORD: password, MINIO_UPDATE: "off" };
  const server = spawn(await program("minio"), ["server", data, "--address", address], { env, stdio: "ignore" });
  onTestFinished(async () => void (server.kill("SIGKILL") && (await once(server, "exit"))));
  await eventually(async () => expect((await fetch(`http://${address}/minio/health/cluster`)).status).toBe(200));

  const flags = ["--input", "short.mkv", "--store", "s3://videos/runs", "--schedule", "streaming"];
  const account = { AWS_ENDPOINT_URL: `http://${address}`, AWS_ACCESS_KEY_ID: user, AWS_SECRET_ACCESS_KEY: password };
  const { status, stderr } = await platform.fw.run(words("blend.json", "dash/blend.mpd", ...flags), "", account);
  expect(status, stderr).toBe(0);
  const both = ["-i", "my video.mp4", "-i", "short.mkv", "-filter_complex", "blend=all_mode=average:shortest=1"];
  expect(framesOf("-i", join(platform.fw.folder, "dash/blend.mpd"))).toEqual(framesOf(...both));
});
