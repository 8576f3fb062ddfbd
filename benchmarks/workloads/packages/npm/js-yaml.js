const yaml = require("js-yaml");

exports.main = ({ name }) => yaml.load(yaml.dump({ greeting: `Hello, ${name}` }));
