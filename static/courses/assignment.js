/** Saves answers as they are typed, and keeps the attempts up to date. */

import { keepFresh } from "../report/fresh.js";
import { api } from "../site/api.js";
import { find } from "../site/dom.js";
import { showError } from "../site/calling.js";
import { hooks } from "./forms.js";

const PAUSE_MS = 800;
const work = find("#work");
/** @type {Set<HTMLInputElement | HTMLTextAreaElement>} */
const unsaved = new Set();
let saving = Promise.resolve();
let timer = 0;

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
async function save(field) {
  const { value } = field;
  const question = /** @type {HTMLElement} */ (field.closest(".question"));
  try {
    await api("PATCH", work.dataset.path ?? "", { answers: { [field.dataset.question ?? ""]: value } });
  } catch (error) {
    showError(question, error);
    throw error;
  }
  showError(question);
  if (field.value !== value) return;
  unsaved.delete(field);
  question.dataset.saved = "Saved";
}

/** One request at a time, so that an older answer never lands on a newer one. */
function saveAll() {
  clearTimeout(timer);
  saving = saving.catch(() => {}).then(async () => void (await Promise.all([...unsaved].map(save))));
  return saving;
}

work.addEventListener("input", ({ target }) => {
  const field = /** @type {HTMLInputElement} */ (target);
  if (!field.dataset.question) return;
  unsaved.add(field);
  field.closest(".question")?.removeAttribute("data-saved");
  clearTimeout(timer);
  timer = window.setTimeout(() => saveAll().catch(() => {}), PAUSE_MS);
});
for (const field of work.querySelectorAll("input, textarea")) {
  // On a slow connection, typing can begin before this script has come.
  const typed = /** @type {HTMLInputElement} */ (field);
  if (typed.value !== typed.defaultValue) typed.dispatchEvent(new Event("input", { bubbles: true }));
}
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
hooks.before = saveAll;

// A whole class has this page open, so it asks often only while one of its own runs is under way.
keepFresh(() => (document.querySelector("[data-running]") ? 1000 : 10_000));
