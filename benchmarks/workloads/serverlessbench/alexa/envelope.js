const { randomUUID } = require("node:crypto");

/** Wraps a request as Alexa's service does. */
exports.envelope = (request) => {
  const who = { application: { applicationId: "skill" }, user: { userId: "user" } };
  return {
    version: "1.0",
    session: { new: true, sessionId: randomUUID(), attributes: {}, ...who },
    context: { System: who },
    request: { requestId: randomUUID(), timestamp: new Date().toISOString(), locale: "en-US", ...request },
  };
};
