/** Edits that the server has not yet confirmed, kept in the browser so that they outlive the tab. */

/** @import { Target } from "../model/design.js" */
/** @typedef {{base: number, target: Target}} Draft */

import { TAB, opened } from "../opened.js";

/** @param {number | null} designId */
const prefix = (designId) => `hololab-draft:${opened.person}:${designId ?? "new"}:`;

let ownKey = "";

export function dropDraft() {
  if (ownKey) localStorage.removeItem(ownKey);
  ownKey = "";
}

/** Whether the draft could be kept. Storage may be full. @type {(designId: number | null, draft: Draft) => boolean} */
export function keepDraft(designId, draft) {
  dropDraft();
  try {
    localStorage.setItem(prefix(designId) + TAB, JSON.stringify(draft));
  } catch {
    return false;
  }
  ownKey = prefix(designId) + TAB;
  return true;
}

/** Takes over a draft that another tab left. @type {(designId: number | null) => Draft | null} */
export function adoptDraft(designId) {
  ownKey = Object.keys(localStorage).find((key) => key.startsWith(prefix(designId))) ?? "";
  return JSON.parse(localStorage.getItem(ownKey) ?? "null");
}
