/** The trained weights that a run may use in place of those that come with the lab. */

/** @import { WeightsInList } from "../../site/openapi.js" */

import { api } from "../../site/api.js";
import { element, find } from "../../site/dom.js";
import { isHash } from "../model/options.js";
import { say } from "../model/store.js";
import { allPages } from "../paging.js";

const choice = find("#options [name=weights]", HTMLSelectElement);
const method = find("#options [name=method]", HTMLSelectElement);

/** @type {WeightsInList[]} */
let versions = [];

export const takesWeights = () => method.selectedOptions[0]?.hasAttribute("data-trained") ?? false;

export async function loadWeights() {
  const all = await allPages((query) => api("GET", `weights?${query}`));
  versions = all.filter(({ state }) => state === "ready");
}

/** Lists those of the chosen method. A run names its weights by their hash, and keeps them after their version is
 * deleted. @param {string} wanted */
export function listWeights(wanted = choice.value) {
  const fitting = versions.filter((each) => each.method === method.value);
  const entries = fitting.map(({ id, name, version }) =>
    element("option", { value: `${id}` }, `${name}, version ${version}`),
  );
  const found = fitting.find(({ id, sha256 }) => wanted === `${id}` || wanted === sha256);
  if (!found && isHash(wanted))
    entries.push(element("option", { value: wanted }, `Those of an earlier run (${wanted.slice(0, 8)})`));
  choice.replaceChildren(choice.options[0], ...entries);
  choice.value = found ? `${found.id}` : isHash(wanted) ? wanted : "";
  if (wanted && !choice.value)
    say("The weights under Options were deleted, or are not shared with you. A run will use the lab's.", "error");
}

// This runs before the event reaches the form, which then reads the new choice.
method.addEventListener("change", () => listWeights(""));
