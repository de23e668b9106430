/**
 * The one way to send a form. It goes to the API if it, or its button, has `data-call="METHOD path"`.
 *
 * - It acts once, however often it is pressed. What is typed in it and in other forms is kept.
 * - A refusal is shown in the form, with each field named by its label, and the form sends the event "refused".
 * - A PATCH sends only what was changed. `data-body` is a fixed body, as JSON.
 * - `data-ask` is a question to agree to first. The lab may ask one of its own: see api.js.
 * - Afterwards the page reloads, or goes to `data-then` with the answer's id for `{id}`. If that is "stay", the form's
 *   parts marked `data-answer` take the place of those marked `data-question`, its fields marked `data-shows="key"`
 *   show those parts of the answer, its links' `data-href` get the id, and it sends the event "answered".
 */

import { ApiError, jsonOf, once, request } from "./api.js";
import { agreed } from "./asking.js";
import { amendOpened, changedPart, setOpened } from "./edits.js";
import { read, wallClock } from "./fields.js";
import { watchNumberFields } from "./numbers.js";
import { showError } from "./refusal.js";
import { beforeTyping, keepUnsent, restoreUnsent, sending } from "./unsent.js";

/** What a page wants done before any form is sent, and by id the bodies of forms that are more than their fields. */
export const hooks = {
  before: async () => {},
  /** @type {Record<string, () => Promise<object>>} */
  bodies: {},
};

/** @param {HTMLFormElement} form @returns {Promise<object>} */
async function bodyOf(form) {
  const hook = hooks.bodies[form.getAttribute("id") ?? ""];
  return hook?.() ?? (form.enctype === "multipart/form-data" ? new FormData(form) : read(form));
}

/** @param {HTMLFormElement} form */
const bodyOrNothing = (form) => bodyOf(form).catch(() => ({}));

/** @param {HTMLFormElement} form @param {any} answer */
function show(form, answer) {
  for (const part of form.querySelectorAll("[data-answer]")) part.removeAttribute("hidden");
  for (const part of form.querySelectorAll("[data-question]")) part.setAttribute("hidden", "");
  for (const link of form.querySelectorAll("a")) {
    if (link.dataset.href) link.href = link.dataset.href.replace("{id}", answer.id);
  }
  for (const field of form.querySelectorAll("input")) {
    if (field.dataset.shows) Object.assign(field, { value: answer[field.dataset.shows], hidden: false }).select();
  }
  form.dispatchEvent(new CustomEvent("answered", { detail: answer, bubbles: true }));
}

const keepTyping = () => keepUnsent(async (form) => (await changedPart(form, await bodyOrNothing(form))).was);

/** Reloads the page, or goes to another, and keeps what is typed and not sent. @param {string} [then] */
async function leave(then) {
  // On a slow link, people type on until the next page comes.
  document.addEventListener("input", keepTyping);
  await keepTyping();
  const next = new URL(then ?? location.href, location.href);
  const samePage = next.pathname + next.search === location.pathname + location.search;
  if (samePage) history.replaceState(history.state, "", next);
  if (samePage) location.reload();
  else location.assign(next);
  // The form stays busy while the next page comes.
  await new Promise((back) => addEventListener("pageshow", back, { once: true }));
}

/** A button's words as a question, such as "Seal this run?". @param {HTMLElement | null} button */
function questionOf(button) {
  const words = (button?.ariaLabel ?? button?.textContent)?.trim().replace(/…$/, "");
  return words ? `${words}?` : undefined;
}

/** @param {HTMLFormElement} form @param {DOMStringMap} options @param {string} [question] */
async function send(form, { call = "", then, body: fixed }, question) {
  const [method = "", path = ""] = call.split(" ");
  await hooks.before();
  const markSent = sending(form);
  const whole = fixed ? JSON.parse(fixed) : await bodyOf(form);
  const edits = !fixed && method === "PATCH";
  const body = edits ? await changedPart(form, whole) : whole;
  const content =
    body instanceof FormData ? await Promise.all([...body].map(([, part]) => new Blob([part]).text())) : body;
  const answer = await once([call, content], (key) => request(method, path, body, key, question).then(jsonOf));
  if (!fixed) markSent();
  if (edits) amendOpened(form, whole);
  if (then === "stay") show(form, answer);
  else await leave(then?.replace("{id}", answer?.id));
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const options = { ...form.dataset, ...event.submitter?.dataset };
  if (options.call === undefined) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  showError(form);
  try {
    if (!options.ask || (await agreed(options.ask))) await send(form, options, questionOf(event.submitter));
  } catch (error) {
    if (error instanceof ApiError && error.body.current) amendOpened(form, error.body.current);
    if (error instanceof ApiError && [401, 403].includes(error.status)) await keepTyping();
    showError(form, error);
    form.dispatchEvent(new CustomEvent("refused", { detail: error, bubbles: true }));
  }
  form.ariaBusy = null;
});

// The lab may answer between the two clicks of a double click.
document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (event.detail > 1 && button?.form && button.type === "submit") event.preventDefault();
});

// By then the page's own scripts have filled their forms.
document.addEventListener("DOMContentLoaded", () => {
  for (const form of document.querySelectorAll("form")) {
    if (!form.matches('[data-call^="PATCH"], :has([data-call^="PATCH"])')) continue;
    beforeTyping(form, () => setOpened(form, bodyOrNothing(form)));
  }
  restoreUnsent(amendOpened);
});

watchNumberFields();
for (const field of document.querySelectorAll("input")) {
  if (field.dataset.moment) field.defaultValue = wallClock(field.dataset.moment);
}
