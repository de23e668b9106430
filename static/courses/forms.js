/**
 * Sends each form that has `data-call="METHOD path"` to the API. A refusal shows in the form, and loses nothing.
 * Afterwards the page reloads, or goes to `data-then` with the answer's id for `{id}`, or stays if that is "stay".
 */

import { wallClock } from "../bookings/clocks.js";
import { api } from "../site/api.js";
import { onCall } from "../site/calling.js";
import { read } from "./values.js";

/** What a page wants done before any form is sent, and the bodies of forms that are more than their fields. */
export const hooks = {
  before: async () => {},
  /** @type {Record<string, () => Promise<object>>} */
  bodies: {},
};

/** @param {HTMLFormElement} form */
async function send(form) {
  const [method = "", path = ""] = (form.dataset.call ?? "").split(" ");
  await hooks.before();
  const answer = await api(method, path, await (hooks.bodies[form.id]?.() ?? read(form)));
  const { then } = form.dataset;
  if (then === "stay") form.dispatchEvent(new CustomEvent("answered", { detail: answer, bubbles: true }));
  else if (then) location.assign(then.replace("{id}", answer?.id));
  else location.reload();
}

onCall(send);

for (const field of document.querySelectorAll("input")) {
  if (field.dataset.time) field.value = wallClock(field.dataset.time);
}

customElements.define(
  "local-moment",
  class extends HTMLElement {
    connectedCallback() {
      const words = new Date(this.getAttribute("at") ?? "").toLocaleString(undefined, {
        day: "numeric",
        month: "short",
        year: "numeric",
        hour: "2-digit",
        minute: "2-digit",
        timeZoneName: "short",
      });
      (this.shadowRoot ?? this.attachShadow({ mode: "open" })).textContent = words;
    }
  },
);
