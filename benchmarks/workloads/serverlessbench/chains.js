exports.addOne = ({ n = 0 }) => ({ n: n + 1 });

exports.send = ({ bytes = 0 }) => ({ payload: "x".repeat(bytes), sentAt: Date.now() });

exports.receive = ({ payload = "", sentAt = 0 }) => ({ bytes: payload.length, comTime: Date.now() - sentAt });
