const Handlebars = require("handlebars");

const greet = Handlebars.compile("Hello, {{name}}");
exports.main = (params) => ({ greeting: greet(params) });
