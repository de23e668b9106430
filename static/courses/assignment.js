/** Keeps a team's attempts up to date, and sends no form before the answers are saved. */

import { keepFresh } from "../site/fresh.js";
import { find } from "../site/dom.js";
import { hooks } from "../site/forms.js";
import { saveAll } from "./answers.js";

/** The run that was chosen for each part. A new list of attempts comes with its best one ticked. */
const chosen = new Map();

function restoreChoices() {
  for (const radio of document.querySelectorAll("input")) {
    if (chosen.get(radio.name) === radio.value) radio.checked = true;
  }
}

find("#work").addEventListener("click", ({ target }) => {
  if (target instanceof HTMLInputElement && target.type === "radio") chosen.set(target.name, target.value);
});
hooks.before = saveAll;

// Run reloads the page, and a browser would then stay where it was, with the result below the window.
addEventListener("pageshow", () => {
  if (/^#part-\d+$/.test(location.hash)) setTimeout(() => document.querySelector(location.hash)?.scrollIntoView());
});

// A whole class has this page open, so it asks often only while one of its own runs is under way.
keepFresh(() => (document.querySelector("[data-running]") ? 1000 : 10_000), restoreChoices);
