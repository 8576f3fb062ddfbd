/**
 * Generates small programs that keep state, to be run both in a clone and in a plain process.
 *
 * Each keeps its state in one way only. With two, the one that the platform notices would hide the one that it misses.
 */
import * as fc from "fast-check";

/** For each way to keep state: its declaration, a statement that changes it, and an expression that shows it. */
const NODE_STATE = {
  none: ["const state = 7;", "", "state"],
  variable: ["let state = 0;", "state++;", "state"],
  "negative zero": ["let state = 0;", "state = -0;", "Object.is(state, -0)"],
  property: ["const state = { deep: [{ n: 0 }] };", "state.deep[0].n++;", "state.deep[0].n"],
  "order of keys": ["const state = { a: 1, b: 2 };", "delete state.a; state.a = 1;", "Object.keys(state)"],
  "symbol key": ["const key = Symbol(), state = { [key]: 0 };", "state[key]++;", "state[key]"],
  freezing: ["const state = {};", "Object.freeze(state);", "Object.isFrozen(state)"],
  array: ["const state = [];", "state.push(1);", "state.length"],
  Map: ["const state = new Map();", "state.set(state.size, 1);", "state.size"],
  Set: ["const state = new Set();", "state.add(state.size);", "state.size"],
  WeakMap: [
    "const key = {}, state = new WeakMap([[key, 0]]);",
    "state.set(key, state.get(key) + 1);",
    "state.get(key)",
  ],
  "private field": [
    "const state = new (class { #n = 0; up() { this.#n++ } get n() { return this.#n } })();",
    "state.up();",
    "state.n",
  ],
  "static private field": [
    "class State { static #n = 0; static add(n) { return this.#n += n } }",
    "State.add(1);",
    "State.add(0)",
  ],
  "private field of a literal": [
    "const state = {}; class Stamp extends (class { constructor(o) { return o } }) { #n = 0; static add(o, n) { return o.#n += n } } new Stamp(state);",
    "Stamp.add(state, 1);",
    "Stamp.add(state, 0)",
  ],
  closure: ["const state = ((n) => (step) => (n += step))(0);", "state(1);", "state(0)"],
  "bound argument": ["const state = ((box, step) => (box.n += step)).bind(null, { n: 0 });", "state(1);", "state(0)"],
  generator: [
    "const state = (function* (n) { for (;;) n += (yield n) ?? 0 })(0); state.next();",
    "state.next(1);",
    "state.next(0).value",
  ],
  iterator: ["const state = Array(99).keys();", "state.next();", "state.next().value"],
  proxy: ["const state = new Proxy({ n: 0 }, {});", "state.n++;", "state.n"],
  promise: [
    "let settle; const state = new Promise((done) => { settle = done });",
    "settle(1);",
    "require('util').inspect(state).includes('pending')",
  ],
  "regular expression": ["const state = /a/g;", "state.test('a'.repeat(99));", "state.lastIndex"],
  Date: ["const state = new Date(0);", "state.setTime(+state + 1);", "+state"],
  "typed array": ["const state = new Int32Array(9);", "state[8]++;", "state[8]"],
  Buffer: ["const state = Buffer.from('a');", "state[0]++;", "state[0]"],
  hash: ["const state = require('crypto').createHash('md5');", "state.update('a');", "state.copy().digest('hex')"],
  URL: ["const state = new URL('http://a/');", "state.searchParams.append('a', 'b');", "state.href"],
  AbortController: ["const state = new AbortController();", "state.abort();", "state.signal.aborted"],
  listeners: [
    "const state = new (require('events'))().setMaxListeners(0);",
    "state.on('a', () => {});",
    "state.listenerCount('a')",
  ],
  "listeners of the process": ["", "process.once('mine', () => {});", "process.listenerCount('mine')"],
  global: ["", "globalThis.state = (globalThis.state ?? 0) + 1;", "globalThis.state ?? 0"],
  "built-in prototype": ["", "Set.prototype.state = (Set.prototype.state ?? 0) + 1;", "Set.prototype.state ?? 0"],
  "built-in module": ["", "require('os').state = (require('os').state ?? 0) + 1;", "require('os').state ?? 0"],
  "module loaded by a call": ["", "require(process.cwd() + '/late.js').n++;", "require(process.cwd() + '/late.js').n"],
  environment: ["", "process.env.STATE = (process.env.STATE ?? '') + 'a';", "process.env.STATE ?? ''"],
  "position in a file": [
    "const fs = require('fs'), state = fs.openSync('late.js'), byte = () => { const b = Buffer.alloc(1); fs.readSync(state, b); return b[0] };",
    "byte();",
    "byte()",
  ],
  "file mask": ["process.umask(0o22);", "process.umask(0o77);", "process.umask()"],
  "setting of a built-in module": [
    "const dns = require('dns');",
    "dns.setDefaultResultOrder('ipv6first');",
    "dns.getDefaultResultOrder()",
  ],
  "default of inspect": [
    "const { inspect } = require('util');",
    "inspect.defaultOptions.depth++;",
    "inspect.defaultOptions.depth",
  ],
  "diagnostics channel": [
    "const channels = require('diagnostics_channel');",
    "channels.subscribe('mine', () => {});",
    "channels.hasSubscribers('mine')",
  ],
  file: [
    "const fs = require('fs'), state = process.env.SCRATCH + '/state'; fs.writeFileSync(state, '');",
    "fs.appendFileSync(state, 'a');",
    "fs.statSync(state).size",
  ],
  folder: [
    "const fs = require('fs');",
    "fs.mkdtempSync(process.env.SCRATCH + '/mine');",
    "fs.readdirSync(process.env.SCRATCH).filter((name) => name.startsWith('mine')).length",
  ],
};

const PYTHON_STATE = {
  list: ["state = []", "state.append(1)", "len(state)"],
  iterator: ["import itertools\nstate = itertools.count()", "next(state)", "repr(state)"],
  cache: ["import functools\nstate = functools.cache(abs)", "state(1)", "state.cache_info().hits"],
  "seeded generator": ["import random\nstate = random.Random(7)", "state.random()", "state.random()"],
  environment: ["import os", "os.environ['STATE'] = os.environ.get('STATE', '') + 'a'", "os.environ.get('STATE')"],
  file: [
    "import os, pathlib\nstate = pathlib.Path(os.environ['SCRATCH'], 'state')\nstate.write_text('')",
    "state.write_text(state.read_text() + 'a')",
    "state.stat().st_size",
  ],
};

/** When a call changes the state. The default sample has no `n`. */
const CONDITIONS = [
  { node: "true", python: "True" },
  { node: "n === undefined", python: "n is None" },
  { node: "n !== 2", python: "n != 2" },
];

/** Where the state lives. Each is given the text of a module whose `exports.step` is the stateful function. */
const NODE_HOMES = [
  (text) => ({ "index.js": `${text}\nconst { step } = exports; module.exports = { main: ({ n }) => step(n) };` }),
  (text) => ({
    "index.js": "exports.main = async ({ n }) => require('./part.js').step(n); require('./part.js');",
    "part.js": text,
  }),
  (text) => ({
    "index.js": `const { step } = ((exports) => { ${text}; return exports })({}); exports.main = ({ n }) => step(n);`,
  }),
  (text) => ({
    "index.js": "const { step } = require('keeper'); exports.main = ({ n }) => step(n);",
    "node_modules/keeper/index.js": text,
  }),
  (text) => ({
    "index.js": "import * as part from './part.mjs'; export const main = ({ n }) => part.step(n);",
    "part.mjs": `const require = process.getBuiltinModule('module').createRequire(import.meta.url), exports = {};
      ${text}; export const { step } = exports;`,
  }),
];

function nodeFiles([declaration, change, reading], condition, home) {
  const text = `${declaration}
    function total(n) { let sum = 0; for (let i = 0; i < n; i++) sum += i; return sum }
    exports.step = (n) => { const before = ${reading}; if (${condition.node}) { ${change} } return { before, total: total(n ?? 99) } };`;
  return { ...home(text), "late.js": "exports.n = 0; // 0123456789" };
}

function pythonFiles([declaration, change, reading], condition) {
  const text = `${declaration}
def total(n):
    result = 0
    for i in range(n):
        result += i
    return result
def main(params):
    n = params.get("n")
    before = ${reading}
    if ${condition.python}:
        ${change}
    return {"before": before, "total": total(n or 99)}
`;
  return { "main.py": text };
}

const CHOICES = fc.record({
  condition: fc.constantFrom(...CONDITIONS),
  home: fc.constantFrom(...NODE_HOMES),
  calls: fc.array(fc.record({ n: fc.integer({ min: 1, max: 3 }) }), { minLength: 3, maxLength: 4 }),
});

/** One program for each way to keep state. The entry is its first file. It keeps its files in the folder `SCRATCH`. */
export async function statefulPrograms(runtime: "node" | "python", seed: number) {
  const kinds = Object.entries(runtime === "node" ? NODE_STATE : PYTHON_STATE);
  const choices = await fc.sample(CHOICES, { seed, numRuns: kinds.length });
  return kinds.map(([kind, state], index) => {
    const { condition, home, calls } = choices[index];
    const files = runtime === "node" ? nodeFiles(state, condition, home) : pythonFiles(state, condition);
    return { kind, files, calls };
  });
}
