/** Joins the saver to the page: its badge, its notices, and the events after which to save or catch up. */

import { api } from "../../site/api.js";
import { find } from "../../site/dom.js";
import { fromTarget } from "../model/design.js";
import { commits, restart } from "../model/store.js";
import { TAB, opened } from "../opened.js";
import { offerDrafts } from "./offers.js";
import { Saver } from "./saver.js";

const LEAVING_MS = 3000;

restart(fromTarget(opened.target));

export const saver = new Saver(opened, TAB, api);

function showStatus() {
  const { status, conflict, draftKept, stored } = saver;
  const [text, tone = ""] = {
    new: ["Saves as you edit"],
    saving: ["Saving…"],
    saved: [stored.mayEdit ? "Saved" : "Shared with you"],
    failed: [draftKept ? "Not saved, but kept in this browser" : "Not saved. Keep this tab open", "warning"],
    conflict: ["Not saved", "error"],
  }[status];
  Object.assign(find("#saved"), { textContent: text, className: `badge ${tone}` });
  find("#conflict-reason").textContent = conflict;
  find("#conflict").hidden = !conflict;
  const path = `/designs/${stored.id}`;
  if (stored.id !== null && location.pathname !== path) history.replaceState(null, "", path);
}

export async function loadTheirs() {
  await saver.loadTheirs();
  offerDrafts(saver.otherDrafts());
}

/** The page that a link leads to should know of the last edit. @param {MouseEvent} event */
async function saveBeforeLeaving(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  if (!link || link.hash || link.target || !saver.dirty || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // If it cannot be saved, its draft stays.
  await Promise.race([saver.saveQuietly(), new Promise((leave) => setTimeout(leave, LEAVING_MS))]);
  location.assign(link.href);
}

export function startAutosave() {
  showStatus();
  saver.addEventListener("change", showStatus);
  commits.addEventListener("commit", () => {
    // An edited design is no longer the example, or the run's design, that the address names.
    if (location.search) history.replaceState(null, "", location.pathname);
    for (const notice of document.querySelectorAll("[data-until-edited]")) notice.setAttribute("hidden", "");
    saver.edited();
  });
  const saveIfDirty = () => saver.dirty && saver.saveQuietly();
  document.addEventListener("click", saveBeforeLeaving);
  document.addEventListener("visibilitychange", saveIfDirty);
  addEventListener("online", saveIfDirty);
  // Offline it fails, and the next save then finds any newer version.
  addEventListener("focus", () => saver.catchUp().catch(() => {}));
  addEventListener("pagehide", () => saver.syncDraft(true));
  addEventListener("pageshow", () => saver.syncDraft(false));
  addEventListener("beforeunload", (event) => {
    saver.syncDraft();
    if (saver.dirty && !saver.draftKept) event.preventDefault();
  });
  saver.resume();
  offerDrafts(saver.otherDrafts());
}
