const Alexa = require("ask-sdk-core");

const USUAL = {
  "AMAZON.HelpIntent": () => "Tell me what you would like.",
  "AMAZON.StopIntent": () => "Goodbye.",
  "AMAZON.CancelIntent": () => "Goodbye.",
  "AMAZON.FallbackIntent": () => "I cannot help with that.",
  SessionEndedRequest: () => "",
};

/** Builds an action from handlers, by intent or request type. Each gets the slots and the parameters, and returns speech. */
exports.skill = (own) => {
  const handlers = Object.entries({ ...USUAL, ...own }).map(([name, speak]) => ({
    canHandle: ({ requestEnvelope: { request } }) => (request.intent?.name ?? request.type) === name,
    async handle({ requestEnvelope, responseBuilder }) {
      const slots = Object.values(requestEnvelope.request.intent?.slots ?? {}).map((slot) => [slot.name, slot.value]);
      const speech = await speak(Object.fromEntries(slots), requestEnvelope);
      return responseBuilder.speak(Alexa.escapeXmlCharacters(speech)).withSimpleCard(name, speech).getResponse();
    },
  }));
  const built = Alexa.SkillBuilders.custom()
    .addRequestHandlers(...handlers)
    .create();
  return (parameters) => built.invoke(parameters);
};
