import { showActivations, showLatency } from "./activations.ts";
import { type Action, type Activation, Api, OWN, Refusal, type Status } from "./api.ts";
import { byId, element } from "./dom.ts";
import { type FunctionChoice, showFunctions } from "./functions.ts";
import { showHosts } from "./hosts.ts";
import { type RunChoice, showPipelines } from "./pipelines.ts";

const REFRESH_MS = 1000;
const PAGE = 200;
const OPERATOR_NAMESPACE = "guest";

/** What the user has picked on the page. It outlasts a refresh and a new sign-in. */
interface Choices {
  function: FunctionChoice;
  run: RunChoice;
}

async function refresh(api: Api, choices: Choices): Promise<void> {
  const actions: Action[] = [];
  for (let skip = 0; actions.length === skip; skip += PAGE) {
    actions.push(...(await api.get<Action[]>(`${OWN}/actions?limit=${PAGE}&skip=${skip}`)));
  }
  const activations = await api.get<Activation[]>(`${OWN}/activations?limit=${PAGE}`);
  showActivations(api, activations);
  showLatency(activations);
  await showFunctions(api, actions, choices.function);
  await showPipelines(api, choices.run);
  const [namespace] = await api.get<string[]>("namespaces");
  if (namespace === OPERATOR_NAMESPACE) showHosts(await api.get<Status>("status"));
}

function setSignedIn(isSignedIn: boolean): void {
  byId("sign-in").hidden = isSignedIn;
  (document.querySelector("main") as HTMLElement).hidden = !isSignedIn;
}

/** Goes on until the key is refused. */
async function watch(key: string, choices: Choices): Promise<void> {
  // `fetch` throws on some characters in a header. With those replaced, the platform refuses the key as any wrong one.
  const api = new Api(key.trim().replace(/[^!-~]/g, "?"));
  byId("sign-in").hidden = true;
  for (;;) {
    try {
      if (!document.hidden) await refresh(api, choices);
      byId("notice").textContent = "";
      setSignedIn(true);
    } catch (error) {
      byId("notice").textContent = error instanceof Refusal ? error.message : "The platform does not answer.";
      if (error instanceof Refusal && error.status === 401) return setSignedIn(false);
    }
    await new Promise((done) => setTimeout(done, REFRESH_MS));
  }
}

const choices: Choices = { function: { details: element("div") }, run: {} };

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  const input = byId("key") as HTMLInputElement;
  watch(input.value, choices);
  input.value = "";
};

// A fragment reaches no server, and is taken out of the address at once.
const linkedKey = new URLSearchParams(location.hash.slice(1)).get("key");
if (linkedKey) {
  history.replaceState(null, "", location.pathname);
  watch(linkedKey, choices);
}
