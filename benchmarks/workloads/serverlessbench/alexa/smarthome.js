const openwhisk = require("openwhisk");
const { envelope } = require("./envelope.js");
const { skill } = require("./skill.js");

const DEVICES = ["door", "light", "tv", "air-conditioning", "plug"];

exports.main = skill({
  LaunchRequest: () => "What is the password?",
  async EnterHomeIntent({ password }, { SMARTHOME_PASSWORD }) {
    if (password !== SMARTHOME_PASSWORD) return "That is not the password.";
    const { actions } = openwhisk();
    const params = envelope({ type: "LaunchRequest" });
    const replies = await Promise.all(
      DEVICES.map((device) => actions.invoke({ name: `alexa-home-${device}`, params, blocking: true, result: true })),
    );
    return replies.map(({ response }) => response.card.content).join(", ");
  },
});
