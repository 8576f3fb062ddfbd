import type { Invoker, Status } from "./api.ts";
import { byId, element, faint, show, table } from "./dom.ts";

const clonesOf = ({ clones }: Pick<Invoker, "clones">): string =>
  `${clones.busy} busy, ${clones.warm} warm, ${clones.spare} spare`;

/** Only the operator's key may see this. */
export function showHosts(status: Status): void {
  const { version, vmm, accel, functions, clones, queued, memoryMb, invokers } = status;
  byId("about").textContent = `${version}, ${vmm ? `${vmm} (${accel})` : "no invoker"}`;
  const tile = (title: string, figure: string | number, note: string): HTMLElement =>
    element("div", { className: "card" }, faint(title), element("strong", {}, figure), faint(note));
  show(byId("tiles"), status, () => [
    tile("Functions", functions, "in all namespaces"),
    tile("Clones", clones.busy + clones.warm + clones.spare, clonesOf(status)),
    tile("Memory in use", `${memoryMb.resident} MB`, `sharing saves ${memoryMb.unshared - memoryMb.resident} MB`),
    tile("Calls waiting", queued, `${memoryMb.used} of ${memoryMb.budget} MB admitted`),
  ]);
  const rows = invokers.map((one) => [one.id, one.state, one.snapshots, clonesOf(one), `${one.memoryMb.resident} MB`]);
  show(byId("invokers"), rows, () => [
    table(["name", "state", "snapshots", "clones", "memory"], rows, "None has joined."),
  ]);
  (byId("invokers").parentElement as HTMLElement).hidden = false;
}
