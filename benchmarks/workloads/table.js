// Builds a 64 MB table at load. A call reads a word from each page of the first `mb` of it.
const WORDS_PER_PAGE = 1024;
const PAGES_PER_MB = 256;
const table = new Uint32Array(64 * PAGES_PER_MB * WORDS_PER_PAGE);
for (let page = 0; page * WORDS_PER_PAGE < table.length; page++) table[page * WORDS_PER_PAGE] = page + 1;

exports.main = ({ mb }) => {
  let total = 0;
  for (let page = 0; page < mb * PAGES_PER_MB; page++) total += table[page * WORDS_PER_PAGE];
  return { total };
};
