import { type Action, type Api, OWN } from "./api.ts";
import { byId, type Child, element, faint, megabytes, show, table } from "./dom.ts";

const CALL_MS = 3_600_000;

/** What the user has chosen, and the part of its panel that a refresh may draw again. */
export interface FunctionChoice {
  path?: string;
  details: HTMLElement;
}

function testCall(api: Api, { path }: Action): HTMLElement {
  const input = element("textarea", { value: "{}", rows: 2, ariaLabel: "Input, as JSON", spellcheck: false });
  const output = element("pre", { id: "result" });
  const button = element("button", {}, "Call");
  button.onclick = async () => {
    button.disabled = true;
    try {
      const request = { method: "POST", body: input.value, signal: AbortSignal.timeout(CALL_MS) };
      const reply = await api.send(`${OWN}/actions/${encodeURIComponent(path)}?wait=true&result=true`, request);
      Object.assign(output, { textContent: await reply.text(), className: reply.ok ? "" : "bad" });
    } catch (error) {
      Object.assign(output, { textContent: String(error), className: "bad" });
    }
    button.disabled = false;
  };
  return element("div", {}, element("h3", {}, "Test call"), input, button, output);
}

async function describe(api: Api, { path, version, report }: Action, place: HTMLElement): Promise<void> {
  if (!report) return;
  const name = encodeURIComponent(path);
  const versions = await api.get<{ version: string; live: boolean; created: number }[]>(`${OWN}/versions/${name}`);
  const { compiled, skipped } = report.jit;
  const jit = [...compiled.map((one) => [one, "compiled"]), ...skipped.map((one) => [one.name, faint(one.reason)])];
  show(place, [version, versions], () => [
    element("h3", {}, "JIT report"),
    table(["function", "outcome"], jit, "Nothing to compile."),
    ...report.warnings.map((warning) => element("p", { className: "faint" }, warning)),
    element("h3", {}, "Versions"),
    table(
      ["version", "deployed", ""],
      versions.map((one) => [one.version, new Date(one.created).toLocaleString(), one.live && "live"]),
      "",
    ),
  ]);
}

export async function showFunctions(api: Api, actions: Action[], chosen: FunctionChoice): Promise<void> {
  /** The form for a test call is made only here, so that a refresh does not lose what the user has typed. */
  function choose(action: Action): void {
    chosen.path = action.path;
    chosen.details = element("div");
    byId("function").replaceChildren(element("h2", {}, action.path), testCall(api, action), chosen.details);
    byId("function").hidden = false;
    // The next refresh asks again, and shows the failure if it lasts.
    describe(api, action, chosen.details).catch(() => {});
  }
  const row = (action: Action): Child[] => {
    const { snapshot } = action.report ?? {};
    const link = element("button", { className: "link", onclick: () => choose(action) }, action.path);
    return [link, action.version, action.exec.kind, snapshot?.stage, snapshot?.bytes ? megabytes(snapshot.bytes) : ""];
  };
  const sorted = actions.toSorted((one, other) => one.path.localeCompare(other.path));
  show(byId("functions"), sorted, () => [
    table(["name", "version", "kind", "snapshot", "on disk"], sorted.map(row), "None yet. fw deploy FILE adds one."),
  ]);
  const current = actions.find(({ path }) => path === chosen.path);
  byId("function").hidden = !current;
  if (current) await describe(api, current, chosen.details);
}
