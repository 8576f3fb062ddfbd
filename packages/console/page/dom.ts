export type Child = Node | string | number | false | undefined;

/** Strings become text nodes, so nothing that a user wrote is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) {
    if (child === false || child === undefined) continue;
    made.append(typeof child === "object" ? child : String(child));
  }
  return made;
}

export const byId = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;

export const faint = (text: string): HTMLElement => element("span", { className: "faint" }, text);

export function table(headings: string[], rows: Child[][], ifEmpty: string): HTMLElement {
  if (rows.length === 0) return faint(ifEmpty);
  const row = (tag: "th" | "td", cells: Child[]): HTMLElement =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", headings), ...rows.map((cells) => row("td", cells)));
}

const drawn = new WeakMap<HTMLElement, string>();

/** Draws only when the data has changed, so that focus and selected text survive a refresh. */
export function show(place: HTMLElement, data: unknown, draw: () => Node[]): void {
  if (drawn.get(place) === JSON.stringify(data)) return;
  drawn.set(place, JSON.stringify(data));
  place.replaceChildren(...draw());
}

export function duration(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

export const megabytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MB`;
