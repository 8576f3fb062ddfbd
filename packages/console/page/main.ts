import { showActivations, showLatency } from "./activations.ts";
import { type Action, type Activation, Api, OWN, Refusal, type Status } from "./api.ts";
import { byId } from "./dom.ts";
import { showFunctions } from "./functions.ts";
import { showHosts } from "./hosts.ts";
import { showPipelines } from "./pipelines.ts";

const REFRESH_MS = 1000;
const PAGE = 200;

async function refresh(api: Api): Promise<void> {
  const actions: Action[] = [];
  for (let skip = 0; actions.length === skip; skip += PAGE) {
    actions.push(...(await api.get<Action[]>(`${OWN}/actions?limit=${PAGE}&skip=${skip}`)));
  }
  const activations = await api.get<Activation[]>(`${OWN}/activations?limit=${PAGE}`);
  showActivations(api, activations);
  showLatency(activations);
  await showFunctions(api, actions);
  await showPipelines(api);
  if ((await api.get<string[]>("namespaces"))[0] === "guest") showHosts(await api.get<Status>("status"));
}

function setSignedIn(isSignedIn: boolean): void {
  byId("sign-in").hidden = isSignedIn;
  (document.querySelector("main") as HTMLElement).hidden = !isSignedIn;
}

/** Goes on until the key is refused. */
async function watch(key: string): Promise<void> {
  const api = new Api(key.trim().replace(/[^!-~]/g, "?"));
  byId("sign-in").hidden = true;
  for (;;) {
    try {
      if (!document.hidden) await refresh(api);
      byId("notice").textContent = "";
      setSignedIn(true);
    } catch (error) {
      byId("notice").textContent = error instanceof Refusal ? error.message : "The platform does not answer.";
      if (error instanceof Refusal && error.status === 401) return setSignedIn(false);
    }
    await new Promise((done) => setTimeout(done, REFRESH_MS));
  }
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  const input = byId("key") as HTMLInputElement;
  watch(input.value);
  input.value = "";
};

// A fragment reaches no server, and is taken out of the address at once.
const linkedKey = new URLSearchParams(location.hash.slice(1)).get("key");
if (linkedKey) {
  history.replaceState(null, "", location.pathname);
  watch(linkedKey);
}
