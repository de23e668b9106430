/** Says what a change did, with a way to undo it. */

/** @import { BookingOut } from "../site/openapi.js" */

import { api } from "../site/api.js";
import { spanWords } from "../site/clock.js";
import { toast } from "../site/toast.js";

/** @type {(() => Promise<void>) | undefined} */
let undo;

/** Sends the event "changed", which the calendar follows. @param {number} [id] of the booking to focus then */
export const changed = (id) => document.dispatchEvent(new CustomEvent("changed", { detail: id }));

/** @param {unknown} error */
export function failed(error) {
  if (error instanceof Error && error.message) toast(error.message);
}

/** @param {BookingOut} booking */
function caveat({ amendment, state }) {
  if (!amendment) return state === "pending" ? " It awaits an operator's approval." : "";
  return ` ${amendment.heir ? "The hand-over" : spanWords(amendment)} awaits an operator's approval.`;
}

/**
 * @param {string} words
 * @param {BookingOut & {undoable?: boolean}} [booking] as the change left it
 */
export function report(words, booking) {
  const run = async () => {
    undo = undefined;
    try {
      if (booking) report("Undone.", await api("POST", `bookings/${booking.id}/undo`));
    } catch (error) {
      changed();
      failed(error);
    }
  };
  undo = booking?.undoable ? run : undefined;
  toast(`${words}${booking ? caveat(booking) : ""}`.trim(), undo && { label: "Undo", run });
  changed(booking?.id);
}

export const undoLast = () => (undo ? undo() : toast("There is nothing to undo."));
