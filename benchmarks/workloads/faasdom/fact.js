// All divisors of n by trial division, as in FaaSdom's CPU test.
exports.main = ({ n }) => {
  const started = performance.now();
  const divisors = factors(Number(n));
  return { divisors, ms: performance.now() - started };
};

function factors(n) {
  const found = [];
  for (let i = 1; i <= Math.floor(Math.sqrt(n)); i++) {
    if (n % i !== 0) continue;
    found.push(i);
    if (i * i !== n) found.push(n / i);
  }
  return found.sort((one, other) => one - other);
}
