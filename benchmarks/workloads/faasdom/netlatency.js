// Answers at once, as in FaaSdom's latency test.
exports.main = () => ({ success: true, payload: { test: "latency test" } });
