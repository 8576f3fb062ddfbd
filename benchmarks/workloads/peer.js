// Runs a workload with no platform: says when it has loaded, then answers each line of stdin with a line.
const { readSync, writeSync } = require("node:fs");

const { main } = require(process.argv[2]);
writeSync(1, "loaded\n");
const line = Buffer.alloc(4096);
for (let length = readSync(0, line); length > 0; length = readSync(0, line)) {
  writeSync(1, `${JSON.stringify(main(JSON.parse(line.toString("utf8", 0, length))))}\n`);
}
