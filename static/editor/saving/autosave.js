/**
 * Saves every edit as a version. A save names the version that it started from, and the server refuses it if
 * that is no longer the newest, so two tabs or two people never overwrite each other unasked.
 */

/** @import { Design } from "../model/design.js" */
/** @import { Stored } from "../opened.js" */

import { ApiError, api } from "../../site/api.js";
import { find } from "../../site/dom.js";
import { fromTarget, toTarget } from "../model/design.js";
import { activeIndex, commit, commits, say, state } from "../model/store.js";
import { asked, opened } from "../opened.js";
import { adoptDraft, dropDraft, keepDraft } from "./drafts.js";

const GATHER_MS = 700;
const RETRY_MS = 3000;
const LEAVING_MS = 3000;
// Sending the same design again cannot mend these.
const REFUSED_FOR_GOOD = [400, 413, 422];

/** The design on the server that this tab's edits follow from. */
export const stored = {
  id: opened.id,
  version: opened.version,
  mayEdit: opened.may_edit ?? true,
  mayManage: opened.may_manage ?? true,
};

/** @type {Design | null} what that version holds */
let saved = null;
/** @type {Design | null} sent without an answer, so it may have arrived; it goes again before anything newer */
let unanswered = null;
/** Lets the server know a first save that is sent again. */
let firstSave = crypto.randomUUID();
let note = "";
let conflict = false;
let draftKept = true;
let timer = 0;
let queue = Promise.resolve();

const dirty = () => state.committed !== saved || unanswered !== null;

/** @type {(text: string, tone?: string) => void} */
function tell(text, tone = "") {
  Object.assign(find("#saved"), { textContent: text, className: `badge ${tone}` });
}

const tellProgress = () => tell(dirty() ? "Saving…" : stored.mayEdit ? "Saved" : "Shared with you");

function syncDraft() {
  if (dirty()) draftKept = keepDraft(stored.id, { base: stored.version, target: toTarget(state.committed) });
  else dropDraft();
}

/** A failure has been shown by the time that it gets here. */
const saveQuietly = () => save().catch(() => {});

/** Later edits do not put it off, so that unbroken work is saved too. @param {number} delay_ms */
function saveLater(delay_ms) {
  timer ||= setTimeout(saveQuietly, delay_ms);
}

/** From now on, saves make and then follow a new design of the person's own. */
function detach() {
  Object.assign(stored, { id: null, version: 0, mayEdit: true, mayManage: true });
  firstSave = crypto.randomUUID();
}

/** Passes a refusal on, unless its cause is that the owner has taken the right to edit away.
 * @param {ApiError} error */
async function unlessUnshared(error) {
  if (error.status === 404) stored.mayEdit = false;
  if (error.status === 403) stored.mayEdit = (await api("GET", `designs/${stored.id}`)).may_edit;
  if (stored.mayEdit) throw error;
}

/** @type {(design: Design) => Promise<void>} */
async function send(design) {
  if (!stored.mayEdit) {
    detach();
    say(`You may not edit the design of ${opened.owner}, so your changes go into a copy of your own.`);
  }
  unanswered = design;
  const target = toTarget(design);
  const answer = await (stored.id === null
    ? api("POST", `designs?key=${firstSave}`, target)
    : api("POST", `designs/${stored.id}/versions`, { base: stored.version, target, note }).catch(
        unlessUnshared,
      ));
  if (!answer) return send(design);
  Object.assign(stored, answer);
  [saved, unanswered, note] = [design, null, ""];
  history.replaceState(null, "", `/designs/${stored.id}`);
}

/** @param {ApiError} error */
function failed({ status, message }) {
  if (status >= 400 && status < 500) unanswered = null;
  if (status === 409) {
    conflict = true;
    find("#conflict-reason").textContent = message;
    find("#conflict").hidden = false;
    tell("Not saved", "error");
  } else {
    tell(draftKept ? "Not saved, but kept in this browser" : "Not saved. Keep this tab open", "warning");
    if (status) say(message, "error");
    if (!REFUSED_FOR_GOOD.includes(status)) saveLater(RETRY_MS);
  }
}

async function saveAll() {
  if (conflict) throw new ApiError(409, "First choose what to do about the other version, above.");
  try {
    if (unanswered) await send(unanswered);
    if (dirty() || stored.id === null) await send(state.committed);
    tellProgress();
  } catch (error) {
    failed(/** @type {ApiError} */ (error));
    throw error;
  } finally {
    syncDraft();
  }
}

/** Resolves once the server holds what is on screen, and throws ApiError if it does not. */
export function save() {
  clearTimeout(timer);
  timer = 0;
  syncDraft();
  queue = queue.then(saveAll, saveAll);
  return queue;
}

/** Gives the next version a note in the history. @param {string} text */
export function explainNextVersion(text) {
  note = text;
}

function settleConflict() {
  conflict = false;
  find("#conflict").hidden = true;
}

/** Goes on in a new design, and leaves the present one as it was last saved. */
export async function saveAsCopy() {
  await (conflict ? null : save());
  settleConflict();
  detach();
  const name = Array.from(state.committed.name || "Untitled").slice(0, 190);
  commit({ ...state.committed, name: `${name.join("")} (copy)` });
  await save();
  say("You are now editing the copy. The original is under Designs.");
}

/** @returns {Promise<number>} */
const newestVersion = async () => (await api("GET", `designs/${stored.id}/versions?limit=1`)).items[0].number;

export async function keepMine() {
  const version = await newestVersion();
  settleConflict();
  stored.version = version;
  saved = null;
  explainNextVersion(`Chosen over version ${version}`);
  await save();
  say(`Yours is now the newest version. The other is version ${version} in the history.`);
}

/** @param {Stored} newest */
function take({ version, target }) {
  settleConflict();
  stored.version = version;
  saved = fromTarget(target);
  // Undo may bring the replaced design back, and this version must then outlast the thinning of history.
  explainNextVersion(`Continued after loading version ${version}`);
  commit(saved, { activeId: saved.planes[activeIndex()]?.id ?? 0, selection: new Set() });
}

export async function loadTheirs() {
  take(await api("GET", `designs/${stored.id}`));
  say("The newer version is loaded. Undo brings yours back.");
}

/** A tab with nothing of its own to lose follows the newest version whenever the person returns to it. */
async function catchUp() {
  const { id, version } = stored;
  if (id === null || dirty()) return;
  if ((await newestVersion()) === version) return;
  const newest = await api("GET", `designs/${id}`);
  const idle = !dirty() && state.design === state.committed && stored.id === id && stored.version === version;
  if (!idle) return;
  take(newest);
  say(`Loaded version ${newest.version}, which was saved elsewhere.`);
}

/** The page that a link leads to should know of the last edit. @param {MouseEvent} event */
async function saveBeforeLeaving(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  if (!link || link.hash || !dirty() || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // If it cannot be saved, the draft is there when the design is next opened.
  await Promise.race([saveQuietly(), new Promise((leave) => setTimeout(leave, LEAVING_MS))]);
  location.assign(link.href);
}

export function startAutosave() {
  saved = state.committed;
  if (stored.id === null) tell("Saves as you edit");
  else tellProgress();
  commits.addEventListener("commit", () => {
    // An edited example is no longer that example, and a reload must find its draft.
    if (location.search) history.replaceState(null, "", location.pathname);
    if (!conflict) tellProgress();
    saveLater(stored.id === null ? 0 : GATHER_MS);
  });
  document.addEventListener("click", saveBeforeLeaving);
  document.addEventListener("visibilitychange", () => dirty() && saveQuietly());
  addEventListener("online", () => dirty() && saveQuietly());
  // Offline it fails, and the next save then finds any newer version.
  addEventListener("focus", () => catchUp().catch(() => {}));
  // The draft is written again at the end, since another tab on this design may have taken it over.
  addEventListener("pagehide", syncDraft);
  addEventListener("beforeunload", (event) => {
    syncDraft();
    if (dirty() && !draftKept) event.preventDefault();
  });

  const draft = asked.has("example") ? null : adoptDraft(stored.id);
  if (!draft) return;
  stored.version = draft.base;
  commit(fromTarget(draft.target));
  say("Your unsaved changes from last time are back.");
}
