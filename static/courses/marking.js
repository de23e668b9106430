/** Marking from the keyboard. Going to another submission saves the mark first, if it was changed. */

import { find } from "../site/dom.js";
import { MarkForm } from "./mark-form.js";

const mark = document.querySelector("#mark") ? new MarkForm(find("#mark", HTMLFormElement)) : null;

/** @type {Record<string, (() => void) | undefined>} */
const ACTIONS = { p: () => mark?.goToPoints(), f: () => mark?.giveFullPoints(), c: () => mark?.goToComment() };

/** Letters mean nothing in a field for points, so there they are keys too. @param {KeyboardEvent} event */
function isTyping({ target, key }) {
  if (!(target instanceof Element) || !target.matches("input, textarea, select")) return false;
  return !(target.matches("#mark [data-number]") && /^[a-z]$/i.test(key));
}

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
  if (document.querySelector("dialog[open]") || event.isComposing || altKey || repeat) return;
  if (key === "Escape" && target instanceof HTMLElement) return target.blur();
  if (ctrlKey || metaKey) {
    if (key === "Enter") mark?.form.requestSubmit();
    return;
  }
  if (isTyping(event) || !/^[a-z1-9]$/i.test(key)) return;
  const control = document.querySelector(`[data-key="${key.toLowerCase()}"]`);
  const action = control instanceof HTMLElement ? () => control.click() : ACTIONS[key.toLowerCase()];
  if (action || target instanceof HTMLInputElement) event.preventDefault();
  action?.();
});

// Saving again would replace another marker's mark. Only Save may do that, and not a second press of J.
let overtaken = false;
mark?.form.addEventListener("refused", (event) => {
  overtaken ||= /** @type {CustomEvent} */ (event).detail.status === 409;
});

for (const link of find(".pile").querySelectorAll("a")) {
  link.addEventListener("click", (event) => {
    if (!mark?.changed || overtaken || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    mark.saveAndGoTo(link.href);
  });
}

// A busy form is being saved, and what is typed in the others is kept.
addEventListener("beforeunload", (event) => {
  if (mark?.changed && !document.querySelector("form[aria-busy]")) event.preventDefault();
});
