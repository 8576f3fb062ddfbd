/**
 * The survey's programs. Each uses one package to greet whoever is named in its parameters. One that makes random
 * values also returns an `id`, which must differ between clones.
 */
import { readFileSync } from "node:fs";
import { extname } from "node:path";
import { workloadPath } from "../measure.ts";

export interface Program {
  registry: "npm" | "PyPI";
  /** The first of its dependencies, with the version. Any other is a driver that the first needs. */
  package: string;
  /** Its folder's content. */
  files(): Record<string, string | Uint8Array>;
}

function fromNpm(file: string, dependencies: Record<string, string>): Program {
  const [first = []] = Object.entries(dependencies);
  return {
    registry: "npm",
    package: first.join(" "),
    files: () => ({
      "package.json": JSON.stringify({ dependencies }),
      [`index${extname(file)}`]: readFileSync(workloadPath(`packages/npm/${file}`)),
    }),
  };
}

function fromPypi(file: string, requirements: [string, ...string[]]): Program {
  return {
    registry: "PyPI",
    package: requirements[0].replace("==", " "),
    files: () => ({
      "requirements.txt": requirements.join("\n"),
      "main.py": readFileSync(workloadPath(`packages/pypi/${file}`)),
    }),
  };
}

export const PROGRAMS: Program[] = [
  fromNpm("ajv.js", { ajv: "8.21.0" }),
  fromNpm("aws-sdk.js", { "@aws-sdk/client-s3": "3.1194.0" }),
  fromNpm("axios.js", { axios: "1.23.0" }),
  fromNpm("bcryptjs.js", { bcryptjs: "3.0.3" }),
  fromNpm("cheerio.js", { cheerio: "1.2.0" }),
  fromNpm("dayjs.js", { dayjs: "1.11.23" }),
  fromNpm("dotenv.js", { dotenv: "18.0.10" }),
  fromNpm("express.js", { express: "5.3.0" }),
  fromNpm("fastify.js", { fastify: "5.12.10" }),
  fromNpm("graphql.js", { graphql: "17.2.0" }),
  fromNpm("handlebars.js", { handlebars: "4.7.10" }),
  fromNpm("hono.mjs", { hono: "5.0.6" }),
  fromNpm("ioredis.js", { ioredis: "6.2.0" }),
  fromNpm("js-yaml.js", { "js-yaml": "5.6.2" }),
  fromNpm("jsonwebtoken.js", { jsonwebtoken: "9.0.3" }),
  fromNpm("knex.js", { knex: "3.3.0", pg: "8.23.1" }),
  fromNpm("koa.js", { koa: "3.3.0" }),
  fromNpm("lodash.js", { lodash: "4.18.1" }),
  fromNpm("pg.js", { pg: "8.23.1" }),
  fromNpm("pino.js", { pino: "10.4.0" }),
  fromNpm("redis.mjs", { redis: "6.4.0" }),
  fromNpm("sharp.js", { sharp: "0.35.6" }),
  fromNpm("uuid.mjs", { uuid: "14.0.3" }),
  fromNpm("winston.js", { winston: "3.19.0" }),
  fromNpm("zod.js", { zod: "4.6.7" }),
  fromPypi("with_aiohttp.py", ["aiohttp==3.14.5"]),
  fromPypi("with_beautifulsoup4.py", ["beautifulsoup4==4.15.0"]),
  fromPypi("with_boto3.py", ["boto3==1.45.10"]),
  fromPypi("with_celery.py", ["celery[redis]==5.7.0"]),
  fromPypi("with_cryptography.py", ["cryptography==51.0.1"]),
  fromPypi("with_django.py", ["django==6.1.4"]),
  fromPypi("with_fastapi.py", ["fastapi==0.170.4"]),
  fromPypi("with_flask.py", ["flask==3.1.3"]),
  fromPypi("with_httpx.py", ["httpx==0.29.0"]),
  fromPypi("with_jinja2.py", ["jinja2==3.1.6"]),
  fromPypi("with_jsonschema.py", ["jsonschema==4.26.0"]),
  fromPypi("with_lxml.py", ["lxml==6.2.1"]),
  fromPypi("with_numpy.py", ["numpy==2.6.0"]),
  fromPypi("with_pandas.py", ["pandas==3.1.2"]),
  fromPypi("with_pillow.py", ["pillow==13.0.0"]),
  fromPypi("with_psycopg.py", ["psycopg[binary]==3.3.11"]),
  fromPypi("with_pydantic.py", ["pydantic==2.14.4"]),
  fromPypi("with_pyjwt.py", ["pyjwt==2.15.1"]),
  fromPypi("with_python_dateutil.py", ["python-dateutil==4.0.0"]),
  fromPypi("with_python_dotenv.py", ["python-dotenv==1.2.5"]),
  fromPypi("with_pyyaml.py", ["pyyaml==6.0.5"]),
  fromPypi("with_redis.py", ["redis==8.2.1"]),
  fromPypi("with_requests.py", ["requests==2.34.2"]),
  fromPypi("with_sqlalchemy.py", ["sqlalchemy==2.1.10", "psycopg[binary]==3.3.11"]),
  fromPypi("with_structlog.py", ["structlog==26.1.0"]),
];
