/**
 * Sends each form that has `data-call="METHOD path"` to the API. Afterwards the page reloads, or goes to
 * `data-then` with the answer's id for `{id}`. If that is "stay", a field marked `data-shows="key"` shows that
 * part of the answer, and the form sends the event "answered".
 */

import { api } from "./api.js";
import { onCall } from "./calling.js";
import { read, setMoment } from "./fields.js";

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

onCall(async (form, { call = "", then }) => {
  const [method = "", path = ""] = call.split(" ");
  await hooks.before();
  const answer = await api(method, path, await (hooks.bodies[form.id]?.() ?? read(form)));
  if (then === "stay") return show(form, answer);
  if (then) location.assign(then.replace("{id}", answer?.id));
  else location.reload();
  // The form stays busy while the next page comes, or a double click would send it twice.
  await new Promise((back) => addEventListener("pageshow", back, { once: true }));
});

for (const field of document.querySelectorAll("input")) {
  if (field.dataset.moment) setMoment(field, field.dataset.moment);
}
