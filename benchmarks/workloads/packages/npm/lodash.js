const _ = require("lodash");

const greet = _.template("Hello, <%= name %>");
exports.main = (params) => ({ greeting: greet(_.defaults(params, { name: "world" })) });
