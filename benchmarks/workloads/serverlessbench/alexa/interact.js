const { readFileSync } = require("node:fs");
const openwhisk = require("openwhisk");
const { envelope } = require("./envelope.js");

/** Matches a phrase to one of the model's sample utterances, in which {name} stands for a slot. */
function intentOf(model, phrase) {
  for (const [name, samples] of Object.entries(model)) {
    for (const sample of samples) {
      const match = new RegExp(`^${sample.replace(/\{(\w+)\}/g, "(?<$1>.+)")}$`, "i").exec(phrase);
      if (!match) continue;
      const slots = Object.entries(match.groups ?? {}).map(([slot, value]) => [slot, { name: slot, value }]);
      return { name, slots: Object.fromEntries(slots) };
    }
  }
  throw new Error(`No intent matches "${phrase}".`);
}

exports.main = ({ skill, utter }) => {
  const read = (name) => JSON.parse(readFileSync(`./models/${name}.json`, "utf8"));
  const split = utter.lastIndexOf(" to ");
  const model = { ...read(`model-${skill}`), ...read("built-in") };
  const request =
    split < 0 ? { type: "LaunchRequest" } : { type: "IntentRequest", intent: intentOf(model, utter.slice(split + 4)) };
  return openwhisk().actions.invoke({
    name: `alexa-${skill}`,
    params: envelope(request),
    blocking: true,
    result: true,
  });
};
