const z = require("zod");

const Person = z.object({ name: z.string().default("world") });
exports.main = (params) => ({ greeting: `Hello, ${Person.parse(params).name}` });
