import type { FwError } from "@fireworks/core";

/** Results go to stdout, as text or as one JSON value. All else goes to stderr. */
export class Output {
  readonly json: boolean;
  #printedJson = false;

  constructor(json: boolean) {
    this.json = json;
  }

  readonly say = (line: string): void => {
    process.stderr.write(`${line}\n`);
  };

  print(text: string): void {
    process.stdout.write(`${text}\n`);
  }

  result(value: unknown, text: string): void {
    this.resultText(JSON.stringify(value, null, 2), text);
  }

  /** For JSON that holds users' data, which goes out as it came. */
  resultText(jsonText: string, text: string): void {
    if (this.json) this.print(jsonText);
    else if (text) this.print(text);
    this.#printedJson = this.json;
  }

  /** With --json, prints the value, unless stdout already has its one value. */
  printIfJson(value: unknown): void {
    if (!this.#printedJson) this.result(value, "");
  }

  fail(error: FwError): void {
    this.say(`error: ${error.message}\n${error.remedy}`);
    if (process.env.FW_LOG_LEVEL === "debug") console.error(error);
    this.printIfJson({ error: error.message, reason: error.code, remedy: error.remedy });
    process.exitCode = 1;
  }
}
