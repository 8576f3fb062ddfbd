const dayjs = require("dayjs");

dayjs.extend(require("dayjs/plugin/utc"));
exports.main = ({ name }) => ({ greeting: `${dayjs.utc().format("[Hello]")}, ${name}` });
