/** Between a form's fields and the JSON of the API. A `data-item` inside a form keeps its fields to itself. */

import { wallClock } from "../bookings/clocks.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** @param {Element} scope */
function fieldsOf(scope) {
  const all = scope instanceof HTMLFormElement ? scope.elements : scope.querySelectorAll("[name]");
  const item = scope.closest("[data-item]");
  return /** @type {Field[]} */ ([...all]).filter((field) => field.name && field.closest("[data-item]") === item);
}

/** @param {Field} field */
function valueOf(field) {
  if (field.type === "datetime-local") return field.value ? new Date(field.value).toISOString() : null;
  if (field.type === "number" || "json" in field.dataset) return field.value ? parsed(field) : null;
  return field.value;
}

/** @param {Field} field */
function parsed(field) {
  return field.type === "number" ? Number(field.value) : JSON.parse(field.value);
}

/**
 * The name `a.b` is a key of the object `a`. The ticked fields named `a[]` make a list, as do those named
 * `a[1]`, `a[2]` and so on.
 * @param {Element} scope
 */
export function read(scope) {
  /** @type {Record<string, any>} */
  const values = {};
  for (const field of fieldsOf(scope)) {
    const ticked = field instanceof HTMLInputElement && field.checked;
    const [name = "", key] = field.name.split(/[.[]/);
    if (field.name.endsWith("]")) (values[name] ??= []).push(...(ticked ? [valueOf(field)] : []));
    else if (key) (values[name] ??= {})[key] = valueOf(field) ?? undefined;
    else if (field.type === "checkbox") values[name] = ticked;
    else values[name] = valueOf(field) ?? undefined;
  }
  return values;
}

/** @param {Element} scope @param {Record<string, any>} values */
export function fill(scope, values) {
  for (const field of fieldsOf(scope)) {
    const value = values[field.name.replace("[]", "")];
    if (field instanceof HTMLInputElement && field.type === "checkbox")
      field.checked = Array.isArray(value) ? value.includes(valueOf(field)) : value;
    else field.value = field.type === "datetime-local" && value ? wallClock(value) : (value ?? "");
  }
}
