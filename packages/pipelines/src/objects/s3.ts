import { FwError, GUEST_NETWORK } from "@fireworks/core";
import { AwsV4Signer } from "aws4fetch";
import { type ObjectStore, URL_LIFE_SECONDS } from "./store.ts";

const LOOPBACK = ["127.0.0.1", "localhost"];

/** `place` is `s3://BUCKET[/PREFIX]`. `allow` is what a guest needs opened to reach a server on its own host. */
export function s3Objects(place: string, env: NodeJS.ProcessEnv): ObjectStore & { allow: string[] } {
  const [, bucket, prefix = ""] = /^s3:\/\/([a-z0-9][a-z0-9.-]+)(\/[\w./-]*)?$/i.exec(place) ?? [];
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";
  const endpoint = URL.parse(env.AWS_ENDPOINT_URL || `https://s3.${region}.amazonaws.com`);
  if (!bucket) throw new FwError("BAD_REQUEST", `"${place}" is not of the form s3://BUCKET/PREFIX.`);
  if (!accessKeyId || !secretAccessKey) {
    throw new FwError("BAD_SETTING", "S3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
  }
  if (!endpoint?.protocol.startsWith("http")) {
    throw new FwError("BAD_SETTING", "AWS_ENDPOINT_URL must be an http or https URL.");
  }
  const isLocal = LOOPBACK.includes(endpoint.hostname);
  return {
    allow: isLocal ? [`host:${endpoint.port || 80}`] : [],
    async url(method, key, from) {
      const url = new URL(`/${bucket}${prefix.replace(/\/+$/, "")}/${key}?X-Amz-Expires=${URL_LIFE_SECONDS}`, endpoint);
      if (isLocal && from === "guest") url.hostname = GUEST_NETWORK.hostAddress;
      const signer = new AwsV4Signer({
        url: url.href,
        method,
        accessKeyId,
        secretAccessKey,
        sessionToken,
        region,
        service: "s3",
        signQuery: true,
      });
      return (await signer.sign()).url.href;
    },
  };
}
