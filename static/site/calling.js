/** Forms that call the API. A form or its button names the call, as `data-call="POST bin/runs"`. */

import { agreed } from "./asking.js";
import { element } from "./dom.js";

/**
 * Shows a refusal at the end of a part of the page, in place of the one before.
 * @param {Element} place
 * @param {unknown} [error]
 */
export function showError(place, error) {
  place.querySelector(":scope > .refusal")?.remove();
  if (!(error instanceof Error)) return;
  const notice = element("p", { className: "notice error refusal", role: "alert" }, error.message);
  place.append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/**
 * Hands each such form to `send` with its own and its button's data, once at a time, and only after any
 * question in `data-ask` is agreed to. The form keeps what was typed if the call is refused.
 * @param {(form: HTMLFormElement, options: DOMStringMap) => Promise<void>} send
 * @param {(form: HTMLFormElement, error?: unknown, button?: HTMLElement | null) => void} [complain]
 */
export function onCall(send, complain = showError) {
  document.addEventListener("submit", async (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    const button = event.submitter;
    const options = { ...form.dataset, ...button?.dataset };
    if (options.call === undefined) return;
    event.preventDefault();
    if (form.ariaBusy || (options.ask && !(await agreed(options.ask)))) return;
    form.ariaBusy = "true";
    complain(form, undefined, button);
    await send(form, options).catch((error) => complain(form, error, button));
    form.ariaBusy = null;
  });
}
