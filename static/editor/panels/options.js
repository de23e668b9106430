/** The options of a run. A design opens with those of the run that led to it, or else with its own. */

import { api } from "../../site/api.js";
import { find } from "../../site/dom.js";
import { fill, read } from "../../site/fields.js";
import { attempt } from "../forms.js";
import { keyFrameCount } from "../model/design.js";
import { DEFAULTS, optionsOf, summaryOf } from "../model/options.js";
import { commits, set, state } from "../model/store.js";
import { asked, opened } from "../opened.js";
import { keepSettings } from "../saving/settings.js";
import { listWeights, loadWeights, takesWeights } from "./weights.js";

const form = find("#options", HTMLFormElement);

const chosen = () => /** @type {typeof DEFAULTS} */ (read(form));

/** @type {(selector: string, applies: boolean) => void} */
const offer = (selector, applies) => Object.assign(find(selector), { hidden: !applies, disabled: !applies });

let moving = false;

function changed() {
  offer("#weights-options", takesWeights());
  offer("#still-options", !moving);
  offer("#move-options", moving);
  offer("#scan-options", find("#options [name=scan]", HTMLInputElement).checked);
  if (!form.checkValidity()) return;
  const options = chosen();
  const solver = { method: options.method, seed: options.seed, frames: options.frames ?? 1 };
  if (JSON.stringify(solver) !== JSON.stringify(state.solver)) set({ solver });
  set({ ownWeights: Boolean(options.weights) });
  const emptyTraps = options.empty ?? [];
  if (`${emptyTraps}` !== `${state.emptyTraps}`) set({ emptyTraps });
  const summary = [moving && "move", summaryOf(options)].filter(Boolean).join(", ");
  Object.assign(find("#options-summary"), { textContent: summary, title: summary });
}

/** A method that this lab does not have gives way to the default. @param {Record<string, any>} options */
async function show({ empty, weights, ...options }) {
  if (weights) await loadWeights();
  fill(form, { ...DEFAULTS, ...options, empty: empty?.join(" ") });
  find("#options [name=method]", HTMLSelectElement).value ||= DEFAULTS.method;
  listWeights(weights ?? "");
  changed();
}

async function refreshWeights() {
  await loadWeights();
  listWeights();
  changed();
}

/** Null if one is bad, and then the reason is shown at its field. */
export function validOptions() {
  if (form.checkValidity()) return chosen();
  form.showPopover();
  form.reportValidity();
  return null;
}

export const keepOptions = () => form.checkValidity() && keepSettings({ options: chosen() });

/** Unless the person has given a number. @param {number} count */
export function suggestHolograms(count) {
  const field = find("#options [name=frames]", HTMLInputElement);
  field.value ||= `${count}`;
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

export function startOptions() {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", () => {
    changed();
    keepOptions();
  });
  form.addEventListener("toggle", () => {
    if (form.matches(":popover-open")) attempt(refreshWeights);
  });
  const followMoves = () => {
    moving = keyFrameCount(state.committed) > 1;
    changed();
  };
  followMoves();
  commits.addEventListener("commit", followMoves);
  const run = Number(asked.get("run"));
  if (run) return attempt(async () => show(optionsOf(await api("GET", `runs/${run}`))));
  const given = Object.entries(opened.settings.options ?? {}).filter(([, value]) => value !== null);
  return attempt(() => show(Object.fromEntries(given)));
}
