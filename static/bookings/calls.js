/**
 * A form or its button with `data-call="METHOD path"` sends the form's fields to the API, and reloads the page.
 * `data-ask` is a question to put first, `data-then` another page to go to, `data-show` a field for the answer's URL.
 */

import { api } from "../site/api.js";
import { onCall } from "../site/calling.js";
import { find } from "../site/dom.js";
import { wallClock } from "./clocks.js";

/** @param {HTMLInputElement} field */
function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "number" || "number" in field.dataset) return field.value ? Number(field.value) : null;
  if (field.type !== "datetime-local") return field.value;
  // An untouched field keeps its seconds, and its side of the hour that autumn repeats.
  const { moment } = field.dataset;
  return moment && wallClock(moment) === field.value ? moment : new Date(field.value).toISOString();
}

/**
 * @param {HTMLInputElement} field
 * @param {Date | string} moment
 */
export function setMoment(field, moment) {
  field.dataset.moment = moment instanceof Date ? moment.toISOString() : moment;
  field.value = wallClock(moment);
}

/**
 * Checkboxes marked `data-list` give the numbers of those that are ticked.
 * @param {HTMLFormElement} form
 */
export function fieldsOf(form) {
  /** @type {Record<string, any>} */
  const body = {};
  for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]:enabled"))) {
    const listed = () => new FormData(form).getAll(field.name).map(Number);
    body[field.name] = "list" in field.dataset ? listed() : valueOf(field);
  }
  return body;
}

/** @param {unknown} error */
export function complain(error) {
  const notice = find("#refusal");
  notice.textContent = error instanceof Error ? error.message : "";
  if (error) notice.scrollIntoView({ block: "nearest" });
}

for (const field of document.querySelectorAll("input")) {
  if (field.dataset.moment) setMoment(field, field.dataset.moment);
}

onCall(
  async (form, { call = "", then, show }) => {
    const [method, path] = call.split(" ");
    const answer = await api(method, path, fieldsOf(form));
    if (show) Object.assign(find(show, HTMLInputElement), { value: answer.url, hidden: false }).select();
    else if (then) location.assign(then);
    else location.reload();
  },
  (_form, error) => complain(error),
);
