const Ajv = require("ajv");

const isPerson = new Ajv().compile({ type: "object", properties: { name: { type: "string" } } });
exports.main = (params) => ({ greeting: isPerson(params) && `Hello, ${params.name}` });
