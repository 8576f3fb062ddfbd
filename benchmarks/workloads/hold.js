// Keeps its clone busy until a set time, so that concurrent calls each get their own.
exports.main = ({ until = 0 }) => new Promise((done) => setTimeout(done, Math.max(0, until - Date.now()), {}));
