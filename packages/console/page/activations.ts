import { type Activation, type Api, OWN } from "./api.ts";
import { byId, type Child, duration, element, faint, show, table } from "./dom.ts";

const PHASES = ["queue", "network", "restore", "wake", "run"];
const KINDS = ["cold", "snapshot", "spare", "warm"];
const LISTED = 50;

const totalOf = ({ timing }: Pick<Activation, "timing">): number =>
  PHASES.reduce((ms, phase) => ms + (timing[phase] ?? 0), 0);

function bar({ timing }: Pick<Activation, "timing">, fullMs: number): HTMLElement {
  const parts = PHASES.map((phase) => {
    const part = element("i", { className: phase });
    part.style.width = `${(100 * (timing[phase] ?? 0)) / (fullMs || 1)}%`;
    return part;
  });
  const title = PHASES.map((phase) => `${phase} ${duration(timing[phase] ?? 0)}`).join(", ");
  return element("span", { className: "bar", title, role: "img", ariaLabel: title }, ...parts);
}

function entry(api: Api, activation: Activation): HTMLElement {
  const { activationId, name, start, statusCode, startKind } = activation;
  const output = element("pre");
  const summary = element(
    "summary",
    {},
    faint(new Date(start).toLocaleTimeString([], { hourCycle: "h23" })),
    element("span", { className: statusCode === 0 ? "" : "bad" }, name, statusCode !== 0 && " (failed)"),
    faint(startKind ?? ""),
    element("span", {}, duration(totalOf(activation))),
    bar(activation, totalOf(activation)),
  );
  async function load(): Promise<void> {
    const path = `${OWN}/activations/${activationId}`;
    const { logs } = await api.get<{ logs: string[] }>(`${path}/logs`);
    const result = await api.send(`${path}/result`);
    output.textContent = [activationId, ...logs, await result.text()].join("\n");
  }
  const ontoggle = (): Promise<void> => load().catch((error) => output.replaceChildren(String(error)));
  return element("details", { id: activationId, ontoggle }, summary, output);
}

/** Entries that are already shown are not drawn again, so that a refresh does not close one that the user has opened. */
export function showActivations(api: Api, activations: Activation[]): void {
  show(byId("legend"), 0, () => PHASES.map((phase) => element("span", {}, element("i", { className: phase }), phase)));
  const list = byId("activations");
  const latest = activations.slice(0, LISTED);
  const stays = (child: Element): boolean =>
    child.hasAttribute("open") || latest.some(({ activationId }) => activationId === child.id);
  for (const child of [...list.children]) if (!stays(child)) child.remove();
  let below: HTMLElement | null = null;
  for (const activation of latest.toReversed()) {
    below =
      document.getElementById(activation.activationId) ??
      list.insertBefore(entry(api, activation), below ?? list.firstChild);
  }
  if (list.children.length === 0) list.append(faint("No calls yet."));
}

export function showLatency(activations: Activation[]): void {
  const kinds = KINDS.flatMap((kind) => {
    const own = activations
      .filter(({ startKind }) => startKind === kind)
      .sort((one, other) => totalOf(one) - totalOf(other));
    const median = own[Math.floor(own.length / 2)];
    const p99 = own[Math.ceil(0.99 * own.length) - 1];
    return median && p99 ? [{ kind, calls: own.length, median, p99 }] : [];
  });
  const slowest = Math.max(...kinds.map(({ median }) => totalOf(median)));
  const rows = (): Child[][] =>
    kinds.map(({ kind, calls, median, p99 }) => [
      kind,
      calls,
      duration(totalOf(median)),
      duration(totalOf(p99)),
      bar(median, slowest),
    ]);
  show(byId("latency"), kinds, () => [
    table(["start", `of the last ${activations.length}`, "median", "p99", "the median call"], rows(), "No calls yet."),
  ]);
}
