/** The applications of `fw bench apps`, each with one request. Their code is in workloads/apps. */
import { crc32, deflateSync } from "node:zlib";
import type { Runtime } from "@fireworks/core";
import { workloadPath } from "../measure.ts";

export interface AppRequest {
  method: "GET" | "POST";
  path: string;
  headers: Record<string, string>;
  body: Buffer;
}

export interface App {
  /** Also its folder's. */
  name: string;
  title: string;
  runtime: Runtime;
  /** The arguments with which its runtime serves it on a port, with no platform. `PORT` is set too. */
  plainArguments(port: number): string[];
  request: AppRequest;
  /** The same request, for `--warmup`. */
  sample: object;
  /** What a right reply holds. Every reply must also be the very one that the plain process gave. */
  expected: string | Buffer;
  memoryMb: number;
}

export const PRODUCTS_SQL =
  "CREATE TABLE products AS SELECT 'p' || n AS sku, 100 * n AS cents FROM generate_series(1, 100) AS n";
export const S3_OBJECT = "one two three four five";

const get = (path: string): AppRequest => ({ method: "GET", path, headers: {}, body: Buffer.alloc(0) });

function post(path: string, type: string, body: Buffer): AppRequest {
  return { method: "POST", path, headers: { "content-type": type }, body };
}

const postJson = (path: string, value: object): AppRequest =>
  post(path, "application/json", Buffer.from(JSON.stringify(value)));

function asWebApp(request: AppRequest): Pick<App, "request" | "sample"> {
  const { path: rawPath, headers, body } = request;
  return { request, sample: { rawPath, headers, body: body.toString("base64"), isBase64Encoded: true } };
}

function bigEndian(...numbers: number[]): Buffer {
  return Buffer.from(Uint32Array.from(numbers).buffer).swap32();
}

/** A PNG's first chunk, as far as its size. */
const pngSize = (width: number, height: number): Buffer =>
  Buffer.concat([Buffer.from("IHDR"), bigEndian(width, height)]);

function gradientPng(width: number, height: number): Buffer {
  const chunk = (content: Buffer): Buffer =>
    Buffer.concat([bigEndian(content.length - 4), content, bigEndian(crc32(content))]);
  const rgbOf8Bits = Buffer.from([8, 2, 0, 0, 0]);
  const eachFromTheRowAbove = 2;
  const row = Buffer.from([eachFromTheRowAbove, ...Array.from({ length: 3 * width }, (_, at) => (at >> 6) % 3)]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk(Buffer.concat([pngSize(width, height), rgbOf8Bits])),
    chunk(Buffer.concat([Buffer.from("IDAT"), deflateSync(Buffer.concat(Array(height).fill(row)))])),
    chunk(Buffer.from("IEND")),
  ]);
}

const NODE_SERVER = { runtime: "nodejs", plainArguments: (): string[] => ["index.js"], memoryMb: 256 } as const;
const DOCUMENT = { key: "report.txt" };
const FLOWERS = {
  flowers: [
    [5.1, 3.5, 1.4, 0.2],
    [6.7, 3.0, 5.2, 2.3],
  ],
};

export const APPS: App[] = [
  {
    ...NODE_SERVER,
    name: "api",
    title: "Express, zod and pg",
    ...asWebApp(
      postJson("/orders", {
        email: "ada@example.com",
        lines: [
          { sku: "p3", quantity: 2 },
          { sku: "p10", quantity: 1 },
        ],
      }),
    ),
    expected: '"cents":1600',
  },
  {
    ...NODE_SERVER,
    name: "page",
    title: "React page",
    ...asWebApp(get("/catalogue/2")),
    expected: "Product 99</a><span>$99.99</span>",
  },
  {
    ...NODE_SERVER,
    name: "resize",
    title: "sharp thumbnail",
    ...asWebApp(post("/thumbnails", "image/png", gradientPng(640, 480))),
    expected: pngSize(160, 120),
  },
  {
    ...NODE_SERVER,
    name: "lambda",
    title: "Lambda with the AWS SDK",
    plainArguments: () => [workloadPath("apps/serve-lambda.js")],
    request: postJson("/", DOCUMENT),
    sample: { body: JSON.stringify(DOCUMENT) },
    expected: '"words":5',
  },
  {
    name: "fastapi",
    title: "FastAPI",
    runtime: "python",
    memoryMb: 512,
    plainArguments: (port) => ["-m", "uvicorn", "main:app", "--port", String(port), "--log-level", "warning"],
    ...asWebApp(postJson("/quotes", { postcode: "12345", speed: "air", parcels: [{ grams: 2500, fragile: true }] })),
    expected: '"cents":2400',
  },
  {
    name: "django",
    title: "Django",
    runtime: "python",
    memoryMb: 512,
    plainArguments: (port) => ["-m", "gunicorn", "library.wsgi", "--bind", `127.0.0.1:${port}`, "--log-level", "error"],
    ...asWebApp(get("/shelves/3")),
    expected: "Book Number 59: 59,000",
  },
  {
    name: "model",
    title: "pandas and scikit-learn",
    runtime: "python",
    memoryMb: 512,
    plainArguments: () => [workloadPath("apps/serve_main.py")],
    request: postJson("/", FLOWERS),
    sample: FLOWERS,
    expected: '["setosa","virginica"]',
  },
];
