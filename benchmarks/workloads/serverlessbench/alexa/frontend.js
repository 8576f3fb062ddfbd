const openwhisk = require("openwhisk");

/** "open SKILL to PHRASE" goes to that skill. */
exports.main = async ({ utter = "" }) => {
  const [, request] = /\b(?:ask|open|launch|talk to|tell) (.+)/i.exec(utter) ?? [];
  if (!request) return { speakOutput: "I did not catch that. Please say it again." };
  const split = request.lastIndexOf(" to ");
  const params = { skill: split < 0 ? request : request.slice(0, split), utter: `open ${request}` };
  return openwhisk().actions.invoke({ name: "alexa-interact", params, blocking: true, result: true });
};
