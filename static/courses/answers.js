/** Saves a team's answers as they are typed. */

import { ApiError, api } from "../site/api.js";
import { showError } from "../site/refusal.js";
import { find } from "../site/dom.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

const PAUSE_MS = 800;
const path = find("#work").dataset.path ?? "";
const fields = /** @type {Field[]} */ ([...document.querySelectorAll("[data-question]")]);
/** What the lab is known to have. */
const stored = new Map(fields.map((field) => [field, field.defaultValue]));
/** On a slow connection, typing can begin before this script has come. */
const unsaved = new Set(fields.filter((field) => field.value && field.value !== field.defaultValue));
/** The fields whose text a teammate's was put in front of. @type {Set<Field>} */
const joined = new Set();
let turn = Promise.resolve();
let timer = 0;

/**
 * One request at a time, so that an older answer never lands on a newer one.
 * @param {() => Promise<void>} step
 */
function inTurn(step) {
  turn = turn.catch(() => {}).then(step);
  return turn;
}

/** Shows what teammates have written. Where both have written words, both are kept. */
async function catchUp() {
  const { answers } = await api("GET", path);
  for (const field of fields) {
    const theirs = answers[field.dataset.question ?? ""] ?? "";
    if (theirs === stored.get(field)?.trim()) continue;
    if (!unsaved.has(field)) field.value = theirs;
    else if (field instanceof HTMLTextAreaElement && theirs && theirs !== field.value.trim()) {
      field.value = `${theirs}\n\n${field.value}`;
      joined.add(field);
    }
    stored.set(field, theirs);
  }
}

/** @param {Field} field */
async function send(field) {
  const { value, validity, dataset } = field;
  const number = dataset.question ?? "";
  if (validity.badInput) throw new Error(`Question ${number} asks for a number, such as 12.5, with no unit.`);
  await api("PATCH", path, { answers: { [number]: value }, seen: { [number]: stored.get(field) } });
  stored.set(field, value);
  if (field.value === value) unsaved.delete(field);
}

/** @param {Field} field */
async function save(field) {
  const question = /** @type {HTMLElement} */ (field.closest(".question"));
  try {
    await send(field).catch((error) => {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      return catchUp().then(() => send(field));
    });
  } catch (error) {
    showError(question, error);
    return error;
  }
  showError(question);
  if (unsaved.has(field)) return;
  question.dataset.saved = joined.has(field) ? "Saved, with what a teammate wrote meanwhile in front" : "Saved";
}

/** It fails if any answer does, after trying them all. */
export function saveAll() {
  clearTimeout(timer);
  return inTurn(async () => {
    let failure;
    for (const field of fields.filter((each) => unsaved.has(each))) failure = (await save(field)) ?? failure;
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
    unsaved.add(field);
    field.closest(".question")?.removeAttribute("data-saved");
    saveSoon();
  });
}
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
saveSoon();
