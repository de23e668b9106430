/** Saves a team's answers as they are typed. */

import { ApiError, api } from "../site/api.js";
import { showError } from "../site/refusal.js";
import { find } from "../site/dom.js";
import { follow, merge } from "./merge.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

const PAUSE_MS = 800;
const MOST_TRIES = 5;
const path = /** @type {const} */ (`assignments/${Number(find("#work").dataset.assignment)}/work`);
const fields = /** @type {Field[]} */ ([...document.querySelectorAll("[data-question]")]);
/** What the lab is known to have, which has no space at its ends. */
const stored = new Map(fields.map((field) => [field, field.defaultValue]));
/** What to say of a teammate's part in a field, once it is saved. @type {Map<Field, string>} */
const remarks = new Map();
let turn = Promise.resolve();
let timer = 0;

/** @param {Field} field */
const isUnsaved = (field) => field.value.trim() !== stored.get(field);

/**
 * One request at a time, so that an older answer never lands on a newer one.
 * @param {() => Promise<void>} step
 */
function inTurn(step) {
  turn = turn.catch(() => {}).then(step);
  return turn;
}

/**
 * Words are merged. Of two numbers, the one that is being typed here stands.
 * @param {Field} field @param {string} theirs
 */
function takeIn(field, theirs) {
  const [base, mine] = [stored.get(field) ?? "", field.value];
  if (field instanceof HTMLTextAreaElement) {
    if (isUnsaved(field)) remarks.set(field, ", with what a teammate wrote meanwhile");
    const { selectionStart, selectionEnd } = field;
    field.value = merge(base, mine, theirs);
    field.setSelectionRange(follow(selectionStart, mine, field.value), follow(selectionEnd, mine, field.value));
  } else if (!isUnsaved(field)) field.value = theirs;
  else if (theirs && theirs !== mine.trim()) remarks.set(field, `, in place of the ${theirs} that a teammate wrote`);
  stored.set(field, theirs);
}

/** Shows what teammates have written. */
async function catchUp() {
  const { answers } = await api("GET", path);
  for (const field of fields) {
    const theirs = answers[field.dataset.question ?? ""] ?? "";
    if (theirs !== stored.get(field)) takeIn(field, theirs);
  }
}

/** @param {Field} field @param {number} tries @returns {Promise<void>} */
async function send(field, tries = MOST_TRIES) {
  const [number, answer] = [field.dataset.question ?? "", field.value.trim()];
  try {
    await api("PATCH", path, { answers: { [number]: answer }, seen: { [number]: stored.get(field) ?? "" } });
    stored.set(field, answer);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 409 && tries > 1)) throw error;
    await catchUp();
    await send(field, tries - 1);
  }
}

/** @param {Field} field */
async function save(field) {
  const question = /** @type {HTMLElement} */ (field.closest(".question"));
  try {
    await send(field);
  } catch (error) {
    showError(question, error);
    return error;
  }
  showError(question);
  if (!isUnsaved(field)) question.dataset.saved = `Saved${remarks.get(field) ?? ""}`;
  remarks.delete(field);
}

/** It fails if any answer does, after trying them all. */
export function saveAll() {
  clearTimeout(timer);
  return inTurn(async () => {
    let failure;
    for (const field of fields.filter(isUnsaved)) failure = (await save(field)) ?? failure;
    if (failure) throw failure;
  });
}

function saveSoon() {
  clearTimeout(timer);
  timer = window.setTimeout(() => saveAll().catch(() => {}), PAUSE_MS);
}

for (const field of fields) {
  field.addEventListener("focus", () => inTurn(catchUp).catch(() => {}));
  field.addEventListener("input", () => {
    const question = /** @type {HTMLElement} */ (field.closest(".question"));
    if (isUnsaved(field)) delete question.dataset.saved;
    else showError(question);
    saveSoon();
  });
}
addEventListener("beforeunload", (event) => fields.some(isUnsaved) && event.preventDefault());
// On a slow connection, typing can begin before this script has come.
saveSoon();
