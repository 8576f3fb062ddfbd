/** Returns or prints as much as it is asked to, whatever else it is sent. */
const SHAPES = {
  numbers: (bytes) => ({ values: Array(bytes / 2).fill(1) }),
  members: (bytes) => Object.fromEntries(Array.from({ length: bytes / 12 }, (_, index) => [`k${index}`, 1])),
  response: (bytes) => ({ statusCode: 200, body: '"'.repeat(bytes / 2) }),
};

exports.main = ({ shape, bytes, lines }) => {
  if (lines) console.log("\n".repeat(lines));
  return shape ? SHAPES[shape](bytes) : {};
};
