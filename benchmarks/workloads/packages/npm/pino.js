const logger = require("pino")();

exports.main = ({ name }) => {
  logger.child({ name }).info("greeting");
  return { greeting: `Hello, ${name}` };
};
