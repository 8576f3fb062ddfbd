const winston = require("winston");

const logger = winston.createLogger({ format: winston.format.json(), transports: [new winston.transports.Console()] });
exports.main = ({ name }) => {
  logger.info("greeting", { name });
  return { greeting: `Hello, ${name}` };
};
