#!/usr/bin/env node
/**
 * Plays the jailer and Firecracker 1.16 with no VM, and refuses what their documentation does not allow: a field that
 * the API lacks, a missing file, a call out of order. A snapshot's state file names a fault to act out.
 */
import { appendFileSync, existsSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { z } from "zod";

const options = (...names) => Object.fromEntries(names.map((name) => [name, { type: "string" }]));
const jailer = parseArgs({
  options: options("id", "uid", "gid", "exec-file", "chroot-base-dir"),
  allowPositionals: true,
});
const firecracker = parseArgs({ args: jailer.positionals, options: options("api-sock", "level") }).values;
const { id, uid, "exec-file": binary, "chroot-base-dir": base } = jailer.values;
z.object({ id: z.string().regex(/^[a-zA-Z0-9-]{1,64}$/), uid: z.coerce.number().positive() }).parse({ id, uid });
process.chdir(join(base, basename(binary), id, "root"));

const inJail = z.string().regex(/^[\w.-]+$/);
const file = inJail.refine(existsSync, "no such file in the jail");
const deviceId = z.string().regex(/^\w+$/);
const flag = z.boolean().optional();
const body = z.strictObject;

/** For each call: its body, the states that allow it, and the state that it leads to. */
const API = {
  "PUT /machine-config": [
    body({ vcpu_count: z.int().min(1).max(32), mem_size_mib: z.int(), track_dirty_pages: flag }),
    ["new", "configuring"],
    "configuring",
  ],
  "PUT /boot-source": [
    body({ kernel_image_path: file, initrd_path: file.optional(), boot_args: z.string().max(2048) }),
    ["new", "configuring"],
    "configuring",
  ],
  "PUT /drives": [
    body({ drive_id: deviceId, path_on_host: file, is_root_device: z.boolean(), is_read_only: flag }),
    ["new", "configuring"],
    "configuring",
  ],
  "PUT /network-interfaces": [
    body({ iface_id: deviceId, host_dev_name: z.string().max(15), guest_mac: z.mac().optional() }),
    ["new", "configuring"],
    "configuring",
  ],
  "PUT /mmds/config": [
    body({
      version: z.enum(["V1", "V2"]),
      network_interfaces: z.array(deviceId.refine((name) => devices.has(name), "no such interface")),
      ipv4_address: z.ipv4().startsWith("169.254."),
    }),
    ["configuring"],
  ],
  "PUT /mmds": [z.looseObject({}), ["configuring", "running", "paused"]],
  "PUT /actions": [body({ action_type: z.literal("InstanceStart") }), ["configuring"], "running"],
  "PATCH /vm": [body({ state: z.enum(["Paused", "Resumed"]) }), ["running", "paused"]],
  "PUT /snapshot/create": [
    body({ snapshot_type: z.enum(["Full", "Diff"]), snapshot_path: inJail, mem_file_path: inJail }),
    ["paused"],
  ],
  "PUT /snapshot/load": [
    body({
      snapshot_path: file,
      mem_backend: body({ backend_type: z.enum(["File", "Uffd"]), backend_path: file }),
      track_dirty_pages: flag,
      resume_vm: flag,
      clock_realtime: flag,
    }),
    ["new"],
    "paused",
  ],
};

const FAULTS = {
  refuse: (response) =>
    response.writeHead(400).end('{"fault_message":"Load snapshot error: bad magic"}', () => process.exit(1)),
  exit: () => process.exit(149),
  "not JSON": (response) => response.writeHead(400).end('{ "error": "larger than the limit\nof 51200" }'),
  "not HTTP": (response) => response.socket.write("gibberish\r\n\r\n"),
};

const devices = new Set();
let state = "new";
let fault: string | undefined;

function act({ method, url, headers }, json) {
  const [, route = url, device] = /^(\/drives|\/network-interfaces)\/(.*)$/.exec(url) ?? [];
  const [schema, allowedIn, next] = API[`${method} ${route}`] ?? [];
  if (!schema) throw new Error("Invalid request method and/or path");
  if (!headers["content-length"]) throw new Error("The body has no Content-Length");
  if (!allowedIn.includes(state)) throw new Error(`Not supported while ${state}`);
  const given = schema.parse(JSON.parse(json));
  if (device !== (given.drive_id ?? given.iface_id)) throw new Error("The ids in the path and the body differ");
  devices.add(device);
  state = { Paused: "paused", Resumed: "running" }[given.state] ?? (given.resume_vm ? "running" : (next ?? state));
  appendFileSync(join(base, "calls.jsonl"), `${JSON.stringify({ call: `${method} ${url}`, body: given })}\n`);
  if (route === "/actions") console.log("fw-init: listening");
  if (route === "/snapshot/create") writeSnapshot(given);
  if (route !== "/snapshot/load") return undefined;
  fault = readFileSync(given.snapshot_path, "utf8");
  return FAULTS[fault];
}

/** The guest's memory is the word "whole", and then zeros. */
function writeSnapshot({ snapshot_type: type, snapshot_path, mem_file_path }) {
  if (type === "Diff" && fault === "no diffs") throw new Error("unknown variant `Diff`");
  const { size } = statSync("memory");
  writeFileSync(snapshot_path, "whole");
  writeFileSync(mem_file_path, type === "Diff" && fault === "wrong diffs" ? "holed" : "whole");
  truncateSync(mem_file_path, size);
}

createServer(async (request, response) => {
  try {
    const actOut = act(request, await text(request));
    if (actOut) actOut(response);
    else response.writeHead(204).end();
  } catch (error) {
    response.writeHead(400).end(JSON.stringify({ fault_message: error.message }));
  }
}).listen(firecracker["api-sock"]);
