/** The archive's forms: what they send, where that is more than their fields, and their dialogs. */

import { find } from "../site/dom.js";
import { hooks } from "../site/forms.js";
import { keepFresh } from "../site/fresh.js";
import { reloadAndTell, tellOutcome } from "./outcome.js";
import { counted, selected, watchSelection } from "./selection.js";

const LOOK_AGAIN_MS = 3000;
const SELDOM_MS = 600_000;

/** @param {string} id */
const formOf = (id) => find(`#${id}`, HTMLFormElement);

/** @param {string} id @param {string} name */
const fieldOf = (id, name) => find(`#${id} [name="${name}"]`, HTMLInputElement);

/**
 * The lists print a "#" before each tag. It is dropped, unless a tag on the page really starts with one.
 * @param {string} id @param {string} name
 */
function tagsIn(id, name) {
  const shown = new Set(Array.from(document.querySelectorAll(".tag"), (tag) => tag.textContent));
  const typed = fieldOf(id, name).value.split(",");
  return typed.map((tag) => tag.trim()).map((tag) => (shown.has(tag) ? tag : tag.replace(/^#/, "")));
}

/** @param {HTMLFormElement} bar */
const bodyOf = (bar) => ({ [`${bar.dataset.kind ?? "run"}s`]: selected(bar) });

function runs() {
  if (!selected(formOf("ticked")).length) throw new Error("Tick some runs first.");
  return bodyOf(formOf("ticked"));
}

Object.assign(hooks.bodies, {
  ticked: async () => runs(),
  "ticked-collections": async () => bodyOf(formOf("ticked-collections")),
  tagging: async () => ({ tags: tagsIn("tagging", "tags") }),
  "bulk-tags": async () => ({ ...runs(), add: tagsIn("bulk-tags", "add"), remove: tagsIn("bulk-tags", "remove") }),
  collect: async () => ({ ...runs(), name: fieldOf("collect", "name").value }),
});

/** A name is asked for only if the collection is a new one. */
function chooseCollection() {
  const [{ value }, name] = [fieldOf("collect", "collection"), fieldOf("collect", "name")];
  formOf("collect").dataset.call = value ? `POST collections/${value}/runs` : "POST collections";
  name.disabled = Boolean(value);
  name.closest("label")?.toggleAttribute("hidden", name.disabled);
}

if (document.getElementById("collect")) {
  formOf("collect").addEventListener("change", chooseCollection);
  chooseCollection();
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.dataset.opens) find(`#${target.dataset.opens}`, HTMLDialogElement).showModal();
  if ("closes" in target.dataset) target.closest("dialog")?.close();
  if (!target.closest(".transfer")) document.querySelector(".transfer")?.removeAttribute("open");
});

/** What each form was last sent with. @type {WeakMap<EventTarget, import("./outcome.js").Outcome>} */
const outcomes = new WeakMap();

document.addEventListener("submit", ({ target, submitter }) => {
  const form = /** @type {HTMLFormElement} */ (target);
  const { done, undo } = { ...form.dataset, ...submitter?.dataset };
  const bar = done && (form.dataset.kind ? form : formOf("ticked"));
  if (bar) outcomes.set(form, { words: done.replace("{}", counted(bar)), undo, body: bodyOf(bar) });
});

document.addEventListener("answered", ({ target }) => {
  const outcome = target && outcomes.get(target);
  if (outcome) reloadAndTell(outcome);
});

for (const bar of document.forms) if (bar.dataset.kind) watchSelection(bar);
tellOutcome();

const anyUnfinished = () => document.querySelector("[data-unfinished]");
if (anyUnfinished()) keepFresh(() => (anyUnfinished() ? LOOK_AGAIN_MS : SELDOM_MS));
