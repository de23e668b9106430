/** When a run starts: at its turn, or with one of the person's bookings of the chosen rig. */

import { api } from "../../site/api.js";
import { whenWords } from "../../site/clock.js";
import { element, find } from "../../site/dom.js";
import { state } from "../model/store.js";
import { asked } from "../opened.js";
import { allPages } from "../paging.js";

const choice = find("#when", HTMLSelectElement);
const button = find("[data-command=run]");

export const chosenBooking = () => Number(choice.value) || null;

function relabel() {
  button.textContent = chosenBooking() ? "Prepare" : "Run";
}

/** @param {number} rigId */
export async function listBookings(rigId) {
  choice.length = 1;
  relabel();
  const items = await allPages((query) => api("GET", `bookings?${query}`));
  if (state.rigId !== rigId) return;
  choice.length = 1;
  for (const { id, start, title } of items.filter(({ rig }) => rig === rigId)) {
    const words = `With the booking on ${whenWords(start)}${title && `: ${title.slice(0, 30)}`}`;
    choice.add(element("option", { value: `${id}`, selected: asked.get("booking") === `${id}` }, words));
  }
  relabel();
}

choice.addEventListener("change", relabel);
