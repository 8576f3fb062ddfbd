export { ApiClient } from "./api-client.ts";
export { connect } from "./connect.ts";
export { startPlatform } from "./daemon/platform.ts";
export { readSource } from "./source/read-source.ts";
