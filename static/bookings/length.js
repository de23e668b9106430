/** In a form marked `data-keeps-length`, the end follows when the start is changed. */

import { setMoment } from "../site/fields.js";

export function keepLengths() {
  let lengthMs = 0;
  /** @param {Event} event */
  function follow({ type, target: start }) {
    if (!(start instanceof HTMLInputElement && start.matches("[data-keeps-length] [name=start]"))) return;
    const end = /** @type {HTMLInputElement} */ (start.form?.elements.namedItem("end"));
    const startMs = Date.parse(start.value);
    if (type === "focusin") lengthMs = Date.parse(end.value) - startMs;
    else if (lengthMs > 0 && start.validity.valid) setMoment(end, new Date(startMs + lengthMs));
  }
  for (const type of ["focusin", "input"]) document.addEventListener(type, follow, true);
}
