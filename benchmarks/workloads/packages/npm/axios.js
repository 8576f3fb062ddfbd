const axios = require("axios");

const service = axios.create({ baseURL: process.env.SERVICE_URL, timeout: 10_000 });
exports.main = async ({ name }) => ({ greeting: `${(await service.get("/word")).data}, ${name}` });
