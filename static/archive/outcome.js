/**
 * Says what an action on selected rows did, once the list has been drawn again.
 *
 * Its form or button has `data-done`, with `{}` for the rows. `data-undo` is the call that takes it back.
 */

import { jsonOf, request } from "../site/api.js";
import { toast } from "../site/toast.js";

const PLACE = `outcome ${location.pathname}`;

/** @typedef {{words: string, undo?: string, body?: object}} Outcome */

/** @param {Outcome} outcome */
export function reloadAndTell(outcome) {
  sessionStorage.setItem(PLACE, JSON.stringify(outcome));
  location.reload();
}

/** @param {{passed_over?: number}} answer */
function undone({ passed_over: count }) {
  if (!count) return "That was undone.";
  return `${count.toLocaleString("en")} of them did not come back. Only its owner can take something out of the bin.`;
}

export function tellOutcome() {
  /** @type {Outcome | null} */
  const outcome = JSON.parse(sessionStorage.getItem(PLACE) ?? "null");
  sessionStorage.removeItem(PLACE);
  if (!outcome) return;
  const { words, undo = "", body } = outcome;
  const run = async () => reloadAndTell({ words: undone(await jsonOf(await request("POST", undo, body))) });
  toast(words, undo ? { label: "Undo", run } : undefined);
}
