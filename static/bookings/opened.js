/** The popover of an existing booking. It shows parts of the booking's own page, so both offer the same. */

import { element, find } from "../site/dom.js";
import { setOpened } from "../site/edits.js";
import { read, setMoment } from "../site/fields.js";
import { changed, failed, report } from "./outcome.js";
import { popover } from "./popover.js";

/** @param {number} id */
async function pageOf(id) {
  const answer = await fetch(`/bookings/${id}`).catch(() => {
    throw new Error("The lab cannot be reached. Check your connection.");
  });
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  if (!page.querySelector("#facts")) throw new Error("This booking cannot be opened. Reload the page and try again.");
  return page;
}

/** @returns {(id: number, beside: Element) => Promise<void>} opens it */
export function openedBooking() {
  const dialog = find("#opened", HTMLDialogElement);
  const [head, parts] = [find("#opened-head"), find("#opened-parts")];
  const open = popover(dialog);
  let shown = 0;
  /** @type {string | undefined} */
  let done;

  /** @param {number} id */
  async function draw(id) {
    const page = await pageOf(id);
    if (id !== shown) return;
    const name = page.querySelector("#name")?.textContent ?? "";
    const title = element("h2", { id: "opened-title", tabIndex: -1, autofocus: true }, name);
    head.replaceChildren(title, ...page.querySelectorAll("#state"));
    parts.replaceChildren(...page.querySelectorAll("#facts, #actions, #changes"));
    find("#opened-page", HTMLAnchorElement).href = `/bookings/${id}`;
    for (const fold of parts.querySelectorAll("#changes > details"))
      Object.assign(fold, { open: false, name: "change" });
    for (const sender of parts.querySelectorAll("form, [data-then]")) sender.setAttribute("data-then", "stay");
    for (const field of parts.querySelectorAll("input"))
      if (field.dataset.moment) setMoment(field, field.dataset.moment);
    for (const form of parts.querySelectorAll("form")) setOpened(form, Promise.resolve(read(form)));
  }

  /** After a change of the guests, the next one can follow at once. */
  async function redraw() {
    const inviting = parts.querySelector("#inviting[open]");
    await draw(shown);
    if (inviting) parts.querySelector("#inviting")?.setAttribute("open", "");
    find(inviting ? "#inviting input" : "#opened-title").focus();
  }

  dialog.addEventListener("submit", ({ submitter }) => (done = submitter?.dataset.done));
  dialog.addEventListener("answered", (event) => {
    if (done === undefined) return void redraw().catch(failed);
    dialog.close();
    report(done, /** @type {CustomEvent} */ (event).detail);
  });

  return async (id, beside) => {
    try {
      await draw((shown = id));
      if (id === shown && !document.querySelector("dialog[open]")) open(beside);
    } catch (error) {
      changed();
      failed(error);
    }
  };
}
