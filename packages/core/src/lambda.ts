/** What the parts of the platform must agree on, to look like AWS Lambda. */
import { z } from "zod";

export const USUAL_REGION = "us-east-1";
export const ACCOUNT_ID = "000000000000";

/** In the function's folder. It holds what Lambda would unpack from its layers into /opt. */
export const LAMBDA_LAYERS_FOLDER = ".opt";
/** In that folder. Each layer whose packages are still to be installed has a folder here, with its manifest. */
export const LAYER_MANIFESTS_FOLDER = `${LAMBDA_LAYERS_FOLDER}/.manifests`;

export const LAMBDA_INVOKE_PATH = /^\/2015-03-31\/functions\/[^/?]+\/invocations(?:\?|$)/;
/** The access key id of a function with --invoke-api. Its requests to the Invoke API get its namespace's key. */
export const ACCESS_KEY_STAND_IN = "FIREWORKSKEYOFTHECALL";

export const functionArn = (region: string, name: string): string =>
  `arn:aws:lambda:${region}:${ACCOUNT_ID}:function:${name}`;

/** What a Lambda-style function threw, beyond its message, for the Invoke API's reply. It is not stored. */
export const Thrown = z.object({ type: z.string().max(1024), stack: z.array(z.string()) });
export type Thrown = z.infer<typeof Thrown>;
