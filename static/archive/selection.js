/**
 * Selecting rows of a list: one, a range, the page, or all that match.
 *
 * The tick boxes belong to a form, which is the list's bar of actions. Its `data-kind` is their name. All that match
 * are its `data-ids`, or what the search `data-matches` finds.
 */

import { api } from "../site/api.js";
import { showError } from "../site/refusal.js";

/** While all that match are selected, their ids. @type {WeakMap<HTMLFormElement, number[]>} */
const everything = new WeakMap();

/** @param {HTMLFormElement} bar @param {string} selector */
const fields = (bar, selector) =>
  /** @type {HTMLInputElement[]} */ ([...bar.elements].filter((field) => field.matches(selector)));

/** The ids. On a run's own page, that is the one in a hidden field. @param {HTMLFormElement} bar */
export const selected = (bar) =>
  everything.get(bar) ?? fields(bar, "[name]:is(:checked, [type=hidden])").map((box) => Number(box.value));

/** Such as "3 runs". @param {HTMLFormElement} bar */
export function counted(bar) {
  const count = selected(bar).length;
  return `${count.toLocaleString("en")} ${bar.dataset.kind}${count === 1 ? "" : "s"}`;
}

/** @param {HTMLFormElement} bar */
function show(bar) {
  const boxes = fields(bar, "[name]");
  const ticked = boxes.filter((box) => box.checked).length;
  const wholePage = ticked > 0 && ticked === boxes.length;
  for (const all of fields(bar, "[data-all]")) {
    Object.assign(all, { checked: wholePage, indeterminate: ticked > 0 && !wholePage, disabled: !boxes.length });
  }
  for (const button of fields(bar, "[data-everything]")) button.hidden = everything.has(bar);
  // Only the boxes go into a comparison's address.
  for (const button of fields(bar, "#compare")) button.disabled = ticked < 2 || everything.has(bar);
  bar.hidden = !selected(bar).length;
  bar.querySelector("[data-count]")?.replaceChildren(`${counted(bar)} selected`);
  showError(bar);
}

/** @param {HTMLFormElement} bar @param {HTMLInputElement[]} boxes @param {boolean} checked */
function tick(bar, boxes, checked) {
  everything.delete(bar);
  for (const box of boxes) box.checked = checked;
  show(bar);
}

/** @param {HTMLFormElement} bar */
async function selectEverything(bar) {
  const { ids, matches } = bar.dataset;
  const all = ids?.split(",").map(Number) ?? (await api("GET", `search/ids?${matches}`)).runs;
  tick(bar, fields(bar, "[name]"), true);
  everything.set(bar, all);
  show(bar);
  fields(bar, "[data-clear]")[0]?.focus();
}

/** @param {HTMLFormElement} bar */
export function watchSelection(bar) {
  const boxes = fields(bar, "[name]");
  const [all] = fields(bar, "[data-all]");
  let last = 0;
  boxes.forEach((box, place) => {
    box.addEventListener("click", ({ shiftKey }) => {
      const from = shiftKey ? last : place;
      tick(bar, boxes.slice(Math.min(from, place), Math.max(from, place) + 1), box.checked);
      last = place;
    });
  });
  all?.addEventListener("click", () => tick(bar, boxes, all.checked));
  fields(bar, "[data-clear]")[0]?.addEventListener("click", () => {
    tick(bar, boxes, false);
    all?.focus();
  });
  fields(bar, "[data-everything]")[0]?.addEventListener("click", () => {
    selectEverything(bar).catch((error) => showError(bar, error));
  });
  show(bar);
}
