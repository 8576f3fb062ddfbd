// fw deploy examples/primes.js --warmup '{"below": 20000}'

function isPrime(n) {
  for (let divisor = 2; divisor * divisor <= n; divisor++) {
    if (n % divisor === 0) return false;
  }
  return n > 1;
}

function countPrimes(below) {
  let count = 0;
  for (let n = 0; n < below; n++) {
    if (isPrime(n)) count++;
  }
  return count;
}

exports.main = ({ below = 20000 }) => ({ primes: countPrimes(Number(below)) });
