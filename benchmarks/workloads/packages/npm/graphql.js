const { buildSchema, graphql } = require("graphql");

const schema = buildSchema("type Query { greeting(name: String): String }");
const rootValue = { greeting: ({ name }) => `Hello, ${name}` };
const source = "query ($name: String) { greeting(name: $name) }";
exports.main = async (variableValues) => ({ ...(await graphql({ schema, source, rootValue, variableValues })).data });
