/** Offers drafts back, each as a design of its own. */

/** @import { KeptDraft } from "./drafts.js" */

import { agreed } from "../../site/asking.js";
import { newKey } from "../../site/api.js";
import { whenWords } from "../../site/clock.js";
import { element, find } from "../../site/dom.js";
import { hooks } from "../../site/forms.js";
import { copyName, dropDraft, parseDraft } from "./drafts.js";

/** @param {KeptDraft} draft */
function offer({ slot, designId, target, at, key = newKey() }) {
  const changes = `changes to “${target.name || "Untitled"}”${at ? ` from ${whenWords(new Date(at))}` : ""}`;
  const discard = element("button", { type: "button", className: "quiet" }, "Discard");
  const form = element(
    "form",
    { id: slot, className: "notice warning row" },
    element("span", {}, `Your ${changes} were not saved. This browser has kept them.`),
    element("button", {}, "Open them as a copy"),
    discard,
  );
  form.dataset.call = `POST designs?key=${key}`;
  form.setAttribute("data-then", "stay");
  hooks.bodies[slot] = async () => (designId === null ? target : { ...target, name: copyName(target.name) });
  form.addEventListener("answered", (event) => {
    dropDraft(slot);
    form.remove();
    location.assign(`/designs/${/** @type {CustomEvent} */ (event).detail.id}`);
  });
  discard.addEventListener("click", async () => {
    if (!(await agreed(`Delete your ${changes}? This cannot be undone.`))) return;
    dropDraft(slot);
    form.remove();
  });
  return form;
}

/** @param {KeptDraft[]} drafts */
export const offerDrafts = (drafts) => find("#drafts").replaceChildren(...drafts.map(offer));

// A tab that is still open may save its draft after all, or go on with it.
addEventListener("storage", ({ key, newValue }) => {
  const shown = key && document.getElementById(key);
  if (shown && newValue) shown.replaceWith(offer(parseDraft(key, newValue)));
  else if (shown) shown.remove();
});
