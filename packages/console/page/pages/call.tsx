import type { VNode } from "preact";
import { goTo, linkTo } from "../address.ts";
import { type Call, own, type WholeCall } from "../api.ts";
import { dateAndTime, duration } from "../format.ts";
import { Card, Facts, Problem, WhenLoaded } from "../parts/basics.tsx";
import { Outcome, PHASES, PhaseBar, totalOf } from "../parts/call-list.tsx";
import { LongText } from "../parts/long-text.tsx";
import { mayChange, useLoaded, useSession, useTask } from "../session.ts";

const linkToCall = (id: string | undefined): VNode | undefined =>
  id ? <a href={linkTo("calls", id)}>{id}</a> : undefined;

const kindOf = ({ annotations }: Call): unknown => annotations.find(({ key }) => key === "kind")?.value;

export function CallPage({ id }: { id: string }): VNode {
  const { api } = useSession();
  const loaded = useLoaded(id, () => api.call(id));
  return (
    <>
      <h1>Call {id}</h1>
      <WhenLoaded loaded={loaded}>{(call) => <Details call={call} />}</WhenLoaded>
    </>
  );
}

function Details({ call }: { call: WholeCall }): VNode {
  const { activationId, path, failure, http, timing, logs } = call;
  const kind = kindOf(call);
  const hasPage = kind !== "trigger" && kind !== "built-in";
  return (
    <>
      <div class="columns">
        <Card title="Summary">
          <Facts
            facts={[
              [
                kind === "trigger" ? "Trigger" : "Function",
                hasPage ? <a href={linkTo("functions", path)}>{path}</a> : path,
              ],
              ["Version", call.version],
              ["Outcome", <Outcome key="outcome" call={call} />],
              ["Cause of failure", failure && `${failure.message} ${failure.remedy}`],
              ["Method", http?.method],
              ["Path", http?.path ?? call.request],
              ["Started", dateAndTime(call.start)],
              ["Attempts", call.attempts],
              ["Kind of start", call.startKind],
              ["Part of", linkToCall(call.cause)],
              ["Replay of", linkToCall(call.replayOf)],
              ["Trace", call.traceId],
            ]}
          />
          {call.replayable && <Replay id={activationId} />}
        </Card>
        <Card title="Phases" aside={duration(totalOf(call))}>
          <PhaseBar call={call} />
          <Facts
            facts={PHASES.map((phase) => [
              phase,
              <>
                <i class={phase} /> {duration(timing[phase] ?? 0)}
              </>,
            ])}
          />
        </Card>
      </div>
      <Card title="Output">
        <LongText title="Result" text={call.result} fileName={`${activationId}.json`} />
        {kind === "sequence" ? (
          // A sequence's logs are the ids of its steps.
          <Facts facts={logs.map((step, index) => [`Step ${index + 1}`, linkToCall(step)])} />
        ) : (
          <LongText title="Logs" text={logs.join("\n")} fileName={`${activationId}.log`} />
        )}
      </Card>
    </>
  );
}

function Replay({ id }: { id: string }): VNode | null {
  const { api, access } = useSession();
  const task = useTask<void>();
  async function replay(): Promise<void> {
    const { activationId } = await api.post<Call>(own("activations", id, "replay"), { wait: true });
    // The user may have gone to another page meanwhile.
    if (location.hash === linkTo("calls", id)) goTo(linkTo("calls", activationId));
  }
  if (!mayChange(access)) return null;
  return (
    <>
      <button type="button" aria-disabled={task.isRunning} onClick={() => task.run(replay)}>
        Replay on the live version
      </button>
      <p role="status">{task.isRunning && "Running…"}</p>
      <Problem>{task.problem}</Problem>
    </>
  );
}
