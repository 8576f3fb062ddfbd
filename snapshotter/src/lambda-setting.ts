/** A Lambda-style function loads with Lambda's variables. No other does, since libraries behave otherwise on seeing them. */
import type { BuiltCode } from "@fireworks/builder";
import { ACCESS_KEY_STAND_IN, type FunctionVersion, FwError, type Style, USUAL_REGION } from "@fireworks/core";

const EXECUTION_ENVIRONMENTS = { nodejs: "AWS_Lambda_nodejs24.x", python: "AWS_Lambda_python3.13" };
const ASKS_FOR_LAMBDA = /\bAWS_|\bLAMBDA_|\bawslambda\b|\bregion\b/i;

/** The function's own variables are laid over these. */
export function lambdaVariables(version: FunctionVersion, root: string, entry: string): Record<string, string> {
  const { name, env, secrets, size, runtime, handler } = version;
  // SDKs read one name or the other, so a region that is given under either must not be overruled by a default.
  const region = env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? USUAL_REGION;
  const isRegionSecret = secrets.some((secret) => /^AWS_(?:DEFAULT_)?REGION$/.test(secret.name));
  return {
    ...(!isRegionSecret && { AWS_REGION: region, AWS_DEFAULT_REGION: region }),
    AWS_EXECUTION_ENV: EXECUTION_ENVIRONMENTS[runtime],
    AWS_LAMBDA_FUNCTION_NAME: name,
    AWS_LAMBDA_FUNCTION_VERSION: version.version,
    AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(size.memoryMb),
    AWS_LAMBDA_INITIALIZATION_TYPE: "on-demand",
    AWS_LAMBDA_LOG_GROUP_NAME: `/aws/lambda/${name}`,
    AWS_LAMBDA_LOG_STREAM_NAME: `[${version.version}]${version.id.replaceAll("-", "")}`,
    AWS_XRAY_CONTEXT_MISSING: "LOG_ERROR",
    // An SDK with no credentials would otherwise ask a metadata service for some, and wait.
    AWS_EC2_METADATA_DISABLED: "true",
    LAMBDA_TASK_ROOT: root,
    LAMBDA_RUNTIME_DIR: "/var/runtime",
    _HANDLER: handler ?? `${entry.replace(/\.\w+$/, "")}.handler`,
  };
}

/** For --invoke-api. The host puts the namespace's key in the place of a signature that is made with these. */
export function invokeApiVariables(apiHost: string): Record<string, string> {
  return {
    AWS_ENDPOINT_URL_LAMBDA: apiHost,
    AWS_ACCESS_KEY_ID: ACCESS_KEY_STAND_IN,
    AWS_SECRET_ACCESS_KEY: ACCESS_KEY_STAND_IN,
  };
}

/** Whether a function is Lambda-style, as far as that is known before it has loaded. */
export class LambdaGuess {
  isLambda: boolean;
  #isCertain: boolean;

  constructor({ style }: FunctionVersion, { looksLikeLambda }: BuiltCode) {
    this.isLambda = style ? style === "lambda" : looksLikeLambda;
    this.#isCertain = style !== undefined;
  }

  /** Called within `settle`, with what a load has shown. */
  check(style: Style): void {
    if (this.#isCertain) return;
    const guessed = this.isLambda;
    this.isLambda = style === "lambda";
    this.#isCertain = true;
    if (guessed !== this.isLambda) throw new Error("The function was loaded for another style than its own.");
  }

  /** Runs `work`, which loads the function, and runs it again if the guess proves wrong. */
  async settle<Result>(work: () => Promise<Result>): Promise<Result> {
    const guessed = this.isLambda;
    try {
      return await work();
    } catch (error) {
      if (this.isLambda !== guessed) return work();
      const { code, message } = FwError.from(error);
      const mayLackVariables = !this.#isCertain && !guessed && code === "LOAD_FAILED" && ASKS_FOR_LAMBDA.test(message);
      if (!mayLackVariables) throw error;
      this.isLambda = true;
      // If it is of another style after all, this ends in the failure above.
      return this.settle(work);
    }
  }
}
