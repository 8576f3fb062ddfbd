// Multiplies two random n x n matrices, as in FaaSdom's matrix test. The sums let the caller check the product.
exports.main = ({ n }) => {
  const started = performance.now();
  const [left, right] = [randomMatrix(n), randomMatrix(n)];
  const product = multiply(left, right, n);
  const ms = performance.now() - started;
  const columnSums = left.map((_, column) => sum(left.map((row) => row[column])));
  return { columnSums, rowSums: right.map(sum), total: sum(product.map(sum)), ms };
};

const sum = (values) => values.reduce((total, value) => total + value, 0);

const randomMatrix = (n) =>
  Array.from({ length: n }, () => Array.from({ length: n }, () => Math.floor(Math.random() * 100)));

function multiply(left, right, n) {
  const product = [];
  for (let i = 0; i < n; i++) {
    const row = [];
    for (let j = 0; j < n; j++) {
      let cell = 0;
      for (let k = 0; k < n; k++) cell += left[i][k] * right[k][j];
      row.push(cell);
    }
    product.push(row);
  }
  return product;
}
