// A distributed sort: fw deploy examples/sort.js --no-warmup && fw burst sort '{"count": 10000}' --size 8
// Each member draws numbers, sends each to the member whose range holds it, and sorts what it is sent.
const net = require("node:net");
const { text } = require("node:stream/consumers");
const { setTimeout: sleep } = require("node:timers/promises");
const { job } = require("fireworks");

const PORT = 7000;
const RANGE = 2 ** 30;

exports.main = async ({ count = 1000 }) => {
  const { rank, size, peers } = await job();
  const received = receive(size);
  const drawn = Array.from({ length: count }, () => Math.floor(Math.random() * RANGE));
  const shares = Object.groupBy(drawn, (number) => Math.floor((number / RANGE) * size));
  await Promise.all(peers.map((peer, other) => send(peer, shares[other] ?? [])));
  const sorted = (await received).flat().sort((one, other) => one - other);
  return {
    rank,
    count: sorted.length,
    lowest: sorted[0],
    highest: sorted.at(-1),
    drawnSum: sum(drawn),
    sortedSum: sum(sorted),
  };
};

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function receive(senders) {
  return new Promise((resolve) => {
    const shares = [];
    const server = net.createServer((socket) => {
      if (shares.push(text(socket).then(JSON.parse)) < senders) return;
      server.close();
      resolve(Promise.all(shares));
    });
    server.listen(PORT);
  });
}

// A peer may not be listening yet. The function's timeout ends the wait.
async function send(host, numbers) {
  for (;;) {
    const error = await new Promise((done) =>
      net
        .connect(PORT, host)
        .on("error", done)
        .on("close", () => done())
        .end(JSON.stringify(numbers))
        .resume(),
    );
    if (!error) return;
    if (error.code !== "ECONNREFUSED") throw error;
    await sleep(50);
  }
}
