import { type Api, OWN } from "./api.ts";
import { byId, duration, element, show, table } from "./dom.ts";

interface Run {
  id: string;
  name: string;
  state: string;
  progress: number;
  elapsedMs: number;
}

let chosen: string | undefined;
let drawn = "";

export async function showPipelines(api: Api): Promise<void> {
  const runs = await api.get<Run[]>(`${OWN}/pipelines`);
  const current = runs.find(({ id }) => id === chosen) ?? runs[0];
  (byId("pipelines").parentElement as HTMLElement).hidden = !current;
  if (!current) return;
  const row = ({ id, name, state, progress, elapsedMs }: Run) => {
    const onclick = (): void => {
      chosen = id;
    };
    return [
      element("button", { className: "link", onclick }, name),
      state,
      duration(elapsedMs),
      element("progress", { value: progress }),
    ];
  };
  show(byId("pipelines"), runs, () => [table(["run", "state", "time", "progress"], runs.map(row), "")]);
  if (drawn === JSON.stringify(current)) return;
  const picture = await (await api.send(`${OWN}/pipelines/${encodeURIComponent(current.id)}/timeline`)).text();
  drawn = JSON.stringify(current);
  const src = `data:image/svg+xml,${encodeURIComponent(picture)}`;
  byId("timeline").replaceChildren(element("img", { src, alt: `The workers of ${current.name}, over time` }));
}
