/** Suggests people while a name or an address is typed. */

import { api } from "../site/api.js";
import { element } from "../site/dom.js";

export function suggestNames() {
  /** @param {Event} event */
  async function suggest({ target: field }) {
    if (!(field instanceof HTMLInputElement) || field.list?.id !== "known-people") return;
    const search = field.value;
    // Without suggestions, an address can still be typed in full.
    const people = await api("GET", `bookings/people?${new URLSearchParams({ search })}`).catch(() => []);
    if (field.value !== search) return;
    // Some browsers match what is typed against the label alone.
    const options = people.map(({ name, email }) =>
      element("option", { value: email, label: name ? `${name} (${email})` : email }),
    );
    field.list?.replaceChildren(...options);
  }
  document.addEventListener("focusin", suggest);
  document.addEventListener("input", suggest);
}
