/** The popovers of the wait list: one to join it, and one to leave it. */

/** @import { Entry, PlaceInLine } from "../site/openapi.js" */

import { spanWords } from "../site/clock.js";
import { find } from "../site/dom.js";
import { fill } from "../site/fields.js";
import { showError } from "../site/refusal.js";
import { report } from "./outcome.js";
import { popover } from "./popover.js";

/** @param {PlaceInLine} wish */
const placeWords = (wish) => `You are number ${wish.place} in line for ${spanWords(wish)}.`;

/** @param {PlaceInLine} wish */
export const joined = (wish) => report(placeWords(wish));

export function waitList() {
  const [taken, own] = ["#taken", "#wish"].map((id) => find(id, HTMLDialogElement));
  const [openTaken, openOwn] = [popover(taken), popover(own)];
  taken.addEventListener("answered", (event) => {
    taken.close();
    joined(/** @type {CustomEvent} */ (event).detail);
  });
  own.addEventListener("answered", () => {
    own.close();
    report("You have left the wait list.");
  });
  return {
    /** @param {Entry} entry @param {Element} beside */
    showTaken({ start, end, waiting }, beside) {
      fill(find("#taken .pair"), { start: new Date(Math.max(Date.parse(start), Date.now())), end });
      const people = waiting === 1 ? "One person waits" : `${waiting} people wait`;
      find("#others-waiting").textContent = waiting ? `${people} for it already.` : "";
      showError(find("#taken form"));
      openTaken(beside);
    },
    /** @param {PlaceInLine} wish @param {Element} beside */
    showWish(wish, beside) {
      find("#wish-words").textContent = `${placeWords(wish)} You get a notice if the time comes free.`;
      find("#stop-waiting").dataset.call = `DELETE wait-list/${wish.id}`;
      showError(find("#wish form"));
      openOwn(beside);
    },
  };
}
