import { type Api, OWN } from "./api.ts";
import { byId, type Child, duration, element, show, table } from "./dom.ts";

interface Run {
  id: string;
  name: string;
  state: string;
  progress: number;
  elapsedMs: number;
}

export interface RunChoice {
  /** Until the user chooses a run, the latest is shown. */
  id?: string;
  /** The run whose timeline is on the page, as JSON, so that it is fetched again only when the run has changed. */
  drawn?: string;
}

export async function showPipelines(api: Api, chosen: RunChoice): Promise<void> {
  const runs = await api.get<Run[]>(`${OWN}/pipelines`);
  const current = runs.find(({ id }) => id === chosen.id) ?? runs[0];
  (byId("pipelines").parentElement as HTMLElement).hidden = !current;
  if (!current) return;
  const row = ({ id, name, state, progress, elapsedMs }: Run): Child[] => {
    const onclick = (): void => {
      chosen.id = id;
    };
    return [
      element("button", { className: "link", onclick }, name),
      state,
      duration(elapsedMs),
      element("progress", { value: progress }),
    ];
  };
  show(byId("pipelines"), runs, () => [table(["run", "state", "time", "progress"], runs.map(row), "")]);
  if (chosen.drawn === JSON.stringify(current)) return;
  const reply = await api.send(`${OWN}/pipelines/${encodeURIComponent(current.id)}/timeline`);
  const picture = await reply.text();
  chosen.drawn = JSON.stringify(current);
  const src = `data:image/svg+xml,${encodeURIComponent(picture)}`;
  byId("timeline").replaceChildren(element("img", { src, alt: `The workers of ${current.name}, over time` }));
}
