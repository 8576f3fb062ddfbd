import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { linkTo } from "../address.ts";
import type { Action, Version } from "../api.ts";
import { duration } from "../format.ts";
import { useSession, useTask } from "../session.ts";
import { makeTestCall, type TestOutcome } from "../test-call.ts";
import { Card, Facts, Problem } from "./basics.tsx";
import { Outcome } from "./call-list.tsx";
import { LongText } from "./long-text.tsx";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

export function TestForm({ action, versions }: { action: Action; versions: Version[] }): VNode {
  const { api } = useSession();
  const [isHttp, setIsHttp] = useState(action.report?.style === "http");
  const task = useTask<TestOutcome>();

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const field = (name: string): string => String(form.get(name) ?? "");
    const http = isHttp ? { method: field("method"), path: field("path"), headers: field("headers") } : undefined;
    task.run(() => makeTestCall(api, { name: action.path, version: field("version"), body: field("body"), http }));
  }

  const choice = (
    <label class="choice">
      <input type="checkbox" checked={isHttp} onChange={() => setIsHttp(!isHttp)} /> As an HTTP request
    </label>
  );
  return (
    <Card title="Test call" aside={choice}>
      <form onSubmit={submit}>
        {isHttp ? <RequestFields /> : <InputField />}
        <div class="fields">
          {versions.length > 1 && (
            <label>
              Version to call
              <select name="version">
                <option value="">as callers get it</option>
                {versions.map(({ version }) => (
                  <option key={version}>{version}</option>
                ))}
              </select>
            </label>
          )}
          <button type="submit" aria-disabled={task.isRunning}>
            Call
          </button>
        </div>
      </form>
      <p role="status">{task.isRunning && "Running…"}</p>
      <Problem>{task.problem}</Problem>
      {task.value && <Answer {...task.value} showsHeaders={isHttp} />}
    </Card>
  );
}

function InputField(): VNode {
  return (
    <label>
      Input, as JSON
      <textarea name="body" rows={3} spellcheck={false} defaultValue="{}" />
    </label>
  );
}

function RequestFields(): VNode {
  return (
    <>
      <div class="fields">
        <label>
          Method
          <select name="method">
            {METHODS.map((method) => (
              <option key={method}>{method}</option>
            ))}
          </select>
        </label>
        <label class="wide">
          Path
          <input name="path" defaultValue="/" spellcheck={false} />
        </label>
      </div>
      <label>
        Headers, one on each line
        <textarea name="headers" rows={2} spellcheck={false} placeholder="Content-Type: application/json" />
      </label>
      <label>
        Body
        <textarea name="body" rows={3} spellcheck={false} />
      </label>
    </>
  );
}

function Answer({ response, ms, record, showsHeaders }: TestOutcome & { showsHeaders: boolean }): VNode {
  const id = record?.activationId;
  return (
    <>
      <Facts
        facts={[
          ["Status", response?.status ?? record?.http?.status],
          ["Outcome", record && <Outcome call={record} />],
          ["Time", duration(ms)],
          ["Version", record?.version],
          ["Id", id && <a href={linkTo("calls", id)}>{id}</a>],
        ]}
      />
      {!response && <p class="faint">The response is a redirect, whose headers a browser hides from the page.</p>}
      {response && <LongText title="Response" text={response.text} bytes={response.bytes} fileName="response" />}
      {response && showsHeaders && <LongText title="Response headers" text={response.headers} fileName="headers.txt" />}
      {record && <LongText title="Logs" text={record.logs.join("\n")} fileName={`${id}.log`} />}
    </>
  );
}
