/** A call's refusal, shown where the call was made. */

import { ApiError } from "./api.js";
import { element } from "./dom.js";
import { labelled } from "./labels.js";

/**
 * Shows a refusal at the end of a part of the page, in place of the one before. Its fields there are marked.
 * @param {Element} place
 * @param {unknown} [error]
 */
export function showError(place, error) {
  place.querySelector(":scope > .refusal")?.remove();
  for (const field of place.querySelectorAll(".refused")) mark(field, false);
  if (!(error instanceof Error && error.message)) return;
  const faults = error instanceof ApiError && error.body.fields;
  const { message, fields } = faults ? labelled(faults, place) : { message: error.message, fields: [] };
  for (const field of fields) {
    mark(field, true);
    field.closest("details")?.toggleAttribute("open", true);
    field.addEventListener("input", () => mark(field, false), { once: true });
  }
  const notice = element("p", { className: "notice error refusal", role: "alert" }, message);
  place.append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/** @param {Element} field @param {boolean} refused */
function mark(field, refused) {
  if (!field.matches("input, select, textarea")) return;
  field.classList.toggle("refused", refused);
  field.ariaInvalid = refused ? "true" : null;
}
