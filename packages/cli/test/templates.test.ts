// biome-ignore-all lint/suspicious/noTemplateCurlyInString: templates write their variables so
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { FwError } from "@fireworks/core";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cronOf } from "../src/templates/schedules.ts";
import { readTemplate } from "../src/templates/template.ts";

function read(text, flags = {}, others = {}) {
  const parent = mkdtempSync(join(tmpdir(), "fw-template-"));
  onTestFinished(() => rmSync(parent, { recursive: true }));
  for (const [name, content] of Object.entries({ "t.yml": text, ...others })) {
    mkdirSync(dirname(join(parent, "shop", name)), { recursive: true });
    writeFileSync(join(parent, "shop", name), content);
  }
  return readTemplate(join(parent, "shop/t.yml"), flags);
}

const envOf = ({ functions }) => Object.fromEntries(functions[0].flags.env);
const routesOf = ({ functions }) => functions.flatMap(({ service }) => service.routes);

const sam = (properties, rest = "") => `Resources:
  Fn:
    Type: AWS::Serverless::Function
    Properties:
      Runtime: nodejs22.x
      Handler: a.b
${properties.replace(/^/gm, "      ")}
${rest}`;
const samVariable = (value, rest = "") => sam(`Environment: {Variables: {V: ${value}}}`, rest);

const SECTIONS = `  Table: {Type: "AWS::DynamoDB::Table"}
  Named: {Type: "AWS::S3::Bucket", Properties: {BucketName: !Sub "\${AWS::StackName}-files"}}
Parameters:
  Stage: {Type: String, Default: test, AllowedValues: [test, live]}
  Zones: {Type: CommaDelimitedList, Default: "a, b"}
  Token: {Type: String}
  Kept: {Type: "AWS::SSM::Parameter::Value<String>", Default: /path}
Mappings: {Sizes: {test: {n: 1.10}}}
Conditions:
  IsLive: !Equals [!Ref Stage, live]
  IsTest: !Not [!Condition IsLive]
  Loop: !Condition Loop`;

describe("a SAM template", () => {
  test.each([
    ["007", "007"],
    ['!Sub "o-${Stage}-${AWS::Region}-${!x}"', "o-test-us-east-1-${x}"],
    ['!Sub ["${a}!", {a: !Ref Stage}]', "test!"],
    ['!Join ["+", !Ref Zones]', "a+b"],
    ['!Select [1, !Split [":", "x:y"]]', "y"],
    ["!FindInMap [Sizes, !Ref Stage, n]", "1.10"],
    ["!If [IsTest, yes, !Ref Table]", "yes"],
    ['!If [IsLive, yes, !Ref "AWS::NoValue"]', undefined],
    ['{"Fn::Base64": hi}', "aGk="],
    ["!Ref Named", "shop-files"],
    ["!GetAtt Fn.Arn", "arn:aws:lambda:us-east-1:000000000000:function:shop-Fn"],
  ])("works out %s", (value, expected) => {
    expect(envOf(read(samVariable(value, SECTIONS))).V).toBe(expected);
  });

  test.each([
    ["!Ref Table", "Table"],
    ['!Sub "${Table.Arn}/x"', "Table.Arn"],
    ["!Ref Token", "Token"],
    ["!Ref Kept", "Kept"],
    ['!Ref "AWS::AccountId"', "AWS::AccountId"],
    ["!ImportValue other", "other"],
    ['"{{resolve:ssm:/a}}"', "ssm:/a"],
  ])("names the line and the flag for %s, and takes it from there or from --env", (value, name) => {
    const text = samVariable(value, SECTIONS);
    expect(() => read(text)).toThrow(new RegExp(`t.yml:7: .*--value '?${RegExp.escape(name)}=`));
    expect(envOf(read(text, { value: [[name, "given"]] })).V).toContain("given");
    expect(envOf(read(text, { env: [["V", "own"]] }))).toEqual({ V: "own" });
  });

  test("lays a function over the globals, and lists once what it passes over", () => {
    const text = sam(
      "Timeout: 9\nEnvironment: {Variables: {B: own}}\nPolicies: [{LambdaInvokePolicy: {FunctionName: !Ref X}}]\nEvents: {Q: {Type: SQS}}",
      `  Go: {Type: "AWS::Serverless::Function", Properties: {Runtime: provided.al2}}\n${SECTIONS}
Globals: {Function: {Timeout: 1, MemorySize: 700, Environment: {Variables: {A: all, B: !Ref Table}}}}`,
    );
    const project = read(`\uFEFF${text.replaceAll("\n", "\r\n")}`);
    expect(project.functions).toMatchObject([
      { flags: { name: "shop-Fn", timeout: 9000, memory: 700, invokeApi: true } },
    ]);
    expect(envOf(project)).toEqual({ A: "all", B: "own" });
    expect(project.notes).toEqual([
      "Passed over: roles (Fn); SQS events (Fn.Q); functions in other languages (Go); AWS::DynamoDB::Table (Table); AWS::S3::Bucket (Named).",
    ]);
  });

  test.each([
    ["", "", true],
    ["Auth: {Authorizer: Mine}", "", false],
    ["Auth: {ApiKeyRequired: true}", "", false],
    ["Auth: {ResourcePolicy: {IpRangeWhitelist: [a]}}", "", false],
    ["", "Globals: {Api: {Auth: {DefaultAuthorizer: AWS_IAM}}}", false],
    ["Auth: {Authorizer: NONE}", "Globals: {Api: {Auth: {DefaultAuthorizer: AWS_IAM}}}", true],
    ["", "Globals: {Api: {EndpointConfiguration: PRIVATE}}", false],
    ["RestApiId: !Ref Own", '  Own: {Type: "AWS::Serverless::Api", Properties: {StageName: a}}', true],
    ["RestApiId: !Ref Own", '  Own: {Type: "AWS::Serverless::Api", Properties: {DefinitionUri: a.yml}}', false],
    ["RestApiId: !ImportValue other", "", false],
  ])("a route with {%s} and {%s} is public: %s", (own, rest, isPublic) => {
    const project = read(sam(`Events: {E: {Type: Api, Properties: {Path: /a, Method: get, ${own}}}}`, rest));
    expect(routesOf(project)).toMatchObject([{ key: "GET /a", event: "v1", public: isPublic }]);
  });

  test.each([
    ["a: [1,\nb: 2", /t.yml:\d: /],
    [samVariable("!If [Loop, a, b]", SECTIONS), /depends on itself/],
    [sam("Timeout: soon"), /t.yml:7: "soon" must be a whole number/],
    [sam('Events: {E: {Type: Api, Properties: {Path: "/{a+}/b", Method: get}}}'), /t.yml:7: .*before its end/],
    [sam("Events: {E: {Type: Schedule, Properties: {Schedule: daily}}}"), /t.yml:7: A schedule must be/],
  ])("a mistake is named with its line", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});

const serverless = (own, rest = "", provider = "") =>
  `service: shop\nprovider: {name: aws, runtime: python3.12, ${provider}}\nfunctions:\n  list:\n    handler: a.b\n    ${own}\n${rest}`;
const serverlessVariable = (value) =>
  serverless(
    `environment:\n      V: ${value}`,
    "custom: {dev: {n: 5}, loop: '${self:custom.loop}'}\nparams: {default: {p: q}}",
  );

describe("a serverless.yml", () => {
  test.each([
    ["${self:service}-${sls:stage}-${aws:region}", "shop-dev-us-east-1"],
    ["${self:custom.${opt:stage, 'dev'}.n}", "5"],
    ["${env:FW_TEST_GIVEN}", "hello"],
    ["${env:FW_TEST_ABSENT, ${self:custom.dev.n}}", "5"],
    ["${env:FW_TEST_ABSENT, 'a, b'}", "a, b"],
    ["${file(./more.json):deep.key}", "found"],
    ["${param:p}", "q"],
    ["!Sub ${AWS::Region}/${self:service}", "us-east-1/shop"],
    ["!Ref ListLambdaFunction", "shop-dev-list"],
  ])("works out %s", (value, expected) => {
    vi.stubEnv("FW_TEST_GIVEN", "hello");
    expect(envOf(read(serverlessVariable(value), {}, { "more.json": '{"deep":{"key":"found"}}' })).V).toBe(expected);
  });

  test.each([
    ["${ssm:/a, 'fallback'}", "ssm:/a"],
    ["x-${cf:stack.out}", "cf:stack.out"],
    ["${env:FW_TEST_ABSENT}", "env:FW_TEST_ABSENT"],
    ["${file(./run.js):key}", "file(./run.js):key"],
  ])("never makes %s empty, and runs nothing for it", (value, name) => {
    const others = { "run.js": "throw new Error('ran')" };
    expect(() => read(serverlessVariable(value), {}, others)).toThrow(
      new RegExp(`t.yml:7: .*--value '?${RegExp.escape(name)}=`),
    );
    expect(envOf(read(serverlessVariable(value), { value: [[name, "given"]] }, others)).V).toContain("given");
  });

  test("has routes of both kinds, of which the guarded ones need the key, and schedules", () => {
    const events = `events: [{http: GET a}, {http: {path: b, method: post, authorizer: mine, cors: true}}, {http: {path: c, method: get, private: true}},
      {httpApi: "*"}, {httpApi: {path: /d, method: "*", authorizer: {name: jwt}}}, {schedule: rate(2 hours)}, {schedule: {rate: cron(0 9 ? * 2-6 *), input: {a: 1}}}]`;
    const project = read(serverless(events, "", "stage: live"));
    expect(routesOf(project).map((route) => [route.key, route.event, route.api, route.public])).toEqual([
      ["GET /a", "v1", "shop-live", true],
      ["POST /b", "v1", "shop-live", false],
      ["GET /c", "v1", "shop-live", false],
      ["$default", "v2", "shop-live-http", true],
      ["ANY /d", "v2", "shop-live-http", false],
    ]);
    expect(project.functions[0].service.schedules.map(({ parameters }) => parameters)).toEqual([
      { minutes: 120, eventBridgeRule: "list" },
      { cron: "0 9 * * 1-5", timezone: "UTC", trigger_payload: { a: 1 } },
    ]);
  });

  test("refuses a variable that refers to itself, or that doubles without end", () => {
    expect(() => read(serverlessVariable("${self:custom.loop}"))).toThrow("depends on itself");
    const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1}: "\${self:a${n}}\${self:a${n}}"`).join("\n");
    expect(() => read(`${serverlessVariable("${self:a40}")}\na0: x\n${doubling}`)).toThrow("grows larger");
  });
});

test.each([
  ["cron(0/2 * ? * MON-FRI *)", "0/2 * * * MON-FRI"],
  ["cron(0 8 ? * 6#3 *)", "0 8 * * 5#3"],
  ["cron(0 8 ? * 1,7 *)", "0 8 * * 0,6"],
  ["cron(0 8 L * ? *)", "0 8 L * *"],
])("%s is the schedule %s", (given, cron) => {
  expect(cronOf(given, "UTC")).toBe(cron);
});

test("whatever is cut from a template or put into it, it is read or refused with a line", () => {
  const samples = [
    samVariable('!Join ["", [!If [IsTest, !Sub "${Stage}", b]]]', SECTIONS),
    sam("Layers: [!Ref L]\nEvents: {E: {Type: HttpApi}}", "Globals: {HttpApi: {CorsConfiguration: true}}"),
    serverlessVariable("${self:custom.${opt:stage, 'dev'}.n}"),
    serverless("events: [{http: {path: b, method: post, cors: true}}, {schedule: rate(1 day)}]"),
  ];
  const inserts = fc.constantFrom(
    "",
    "[]",
    "{}",
    "null",
    "!Ref ",
    "${",
    "}",
    "*a",
    "&a ",
    ": ",
    "\n",
    "- ",
    "constructor",
  );
  const property = fc.property(
    fc.constantFrom(...samples),
    fc.nat(700),
    fc.nat(30),
    inserts,
    (text, at, cut, insert) => {
      const start = at % text.length;
      try {
        expect(read(text.slice(0, start) + insert + text.slice(start + cut)).functions.length).toBeGreaterThan(0);
      } catch (error) {
        expect(error).toBeInstanceOf(FwError);
        expect(error.message).toMatch(/t\.yml:\d+: /);
      }
    },
  );
  return fc.assert(property, { seed: 1, numRuns: 600 });
});
