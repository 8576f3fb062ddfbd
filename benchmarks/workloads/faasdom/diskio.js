// Writes n files, reads them back and lists them, as in FaaSdom's filesystem test.
const fs = require("node:fs");
const { tmpdir } = require("node:os");

exports.main = ({ n, size }) => {
  const started = performance.now();
  const folder = fs.mkdtempSync(`${tmpdir()}/diskio-`);
  const text = "A".repeat(size);
  for (let i = 0; i < n; i++) fs.writeFileSync(`${folder}/${i}.txt`, text);
  let intact = 0;
  for (let i = 0; i < n; i++) if (fs.readFileSync(`${folder}/${i}.txt`, "utf8") === text) intact++;
  const listed = fs.readdirSync(folder).length;
  fs.rmSync(folder, { recursive: true });
  return { intact, listed, ms: performance.now() - started };
};
