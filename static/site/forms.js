/**
 * Sends a form to the API if it, or its button, has `data-call="METHOD path"`. `data-ask` is a question to agree to
 * first. A refused form keeps what was typed. Otherwise the page reloads, or goes to `data-then` with the answer's
 * id for `{id}`. If that is "stay", a field marked `data-shows="key"` shows that part of the answer, and the form
 * sends the event "answered".
 */

import { api } from "./api.js";
import { agreed } from "./asking.js";
import { read, setMoment } from "./fields.js";
import { showError } from "./refusal.js";

/** What a page wants done before any form is sent, and by id the bodies of forms that are more than their fields. */
export const hooks = {
  before: async () => {},
  /** @type {Record<string, () => Promise<object>>} */
  bodies: {},
};

/** @param {HTMLFormElement} form @param {any} answer */
function show(form, answer) {
  const field = form.querySelector("[data-shows]");
  if (field instanceof HTMLInputElement) {
    Object.assign(field, { value: answer[field.dataset.shows ?? ""], hidden: false }).select();
  }
  form.dispatchEvent(new CustomEvent("answered", { detail: answer, bubbles: true }));
}

/** @param {HTMLFormElement} form @param {string} call @param {string} [then] */
async function send(form, call, then) {
  const [method = "", path = ""] = call.split(" ");
  await hooks.before();
  const answer = await api(method, path, await (hooks.bodies[form.id]?.() ?? read(form)));
  if (then === "stay") return show(form, answer);
  if (then) location.assign(then.replace("{id}", answer?.id));
  else location.reload();
  // The form stays busy while the next page comes, or a double click would send it twice.
  await new Promise((back) => addEventListener("pageshow", back, { once: true }));
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const { call, ask, then } = { ...form.dataset, ...event.submitter?.dataset };
  if (call === undefined) return;
  event.preventDefault();
  if (form.ariaBusy || (ask && !(await agreed(ask)))) return;
  form.ariaBusy = "true";
  showError(form);
  await send(form, call, then).catch((error) => showError(form, error));
  form.ariaBusy = null;
});

for (const field of document.querySelectorAll("input")) {
  if (field.dataset.moment) setMoment(field, field.dataset.moment);
}
