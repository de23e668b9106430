/** The popover for a new booking. After a refusal it offers the next free slot and the wait list. */

import { VIEWER_ZONE, spanWords } from "../site/clock.js";
import { find } from "../site/dom.js";
import { read, setMoment } from "../site/fields.js";
import { hooks } from "../site/forms.js";
import { showError } from "../site/refusal.js";
import { lengthWords } from "./events.js";
import { report } from "./outcome.js";
import { popover } from "./popover.js";
import { joined } from "./waiting.js";

/** @typedef {{start: Date | string, end: Date | string}} Span */

/**
 * @param {number} rig
 * @param {(span?: Span) => void} sketch shows in the calendar the time that the form has, or none
 * @returns {(span: Span, beside: () => Element) => Promise<void>} opens it
 */
export function newBooking(rig, sketch) {
  const dialog = find("#new-booking", HTMLDialogElement);
  const form = find("#booking", HTMLFormElement);
  const [start, end, until] = ["start", "end", "repeat.until"].map((name) =>
    find(`#booking [name="${name}"]`, HTMLInputElement),
  );
  const [length, nextFree, wait] = ["#length", "#next-free", "#wait"].map((id) => find(id));
  const open = popover(dialog);
  /** @type {Span | undefined} */
  let suggested;

  /** @param {Span} span */
  function setSpan(span) {
    setMoment(start, span.start);
    setMoment(end, span.end);
    update();
  }

  function update() {
    const maintenance = form.querySelector("[name=maintenance]:checked") !== null;
    const extras = find("#extras", HTMLFieldSetElement);
    extras.hidden = extras.disabled = maintenance;
    until.disabled = !read(form).repeat?.every;
    for (const part of form.querySelectorAll(".until")) part.toggleAttribute("hidden", until.disabled);
    find("#confirm").textContent = maintenance ? "Block the rig" : "Book";
    form.dataset.call = maintenance ? `POST rigs/${rig}/maintenance` : "POST bookings";
    showError(form);
    nextFree.hidden = wait.hidden = true;
    const span = /** @type {Span} */ (read(form));
    const ms = new Date(span.end).getTime() - new Date(span.start).getTime();
    length.textContent = "";
    if (!(ms > 0)) return;
    const { rigZone = VIEWER_ZONE } = length.dataset;
    const atRig = `. The opening hours follow the rig's clock (${rigZone}), where this is ${spanWords(span, rigZone)}.`;
    length.textContent = lengthWords(ms / 3.6e6) + (spanWords(span, rigZone) === spanWords(span) ? "" : atRig);
    sketch(span);
  }

  hooks.bodies.booking = async () => {
    const { repeat, ...fields } = read(form);
    return { ...fields, rig, repeat: repeat?.every ? repeat : null };
  };

  form.addEventListener("input", update);
  form.addEventListener("answered", (event) => {
    const made = /** @type {CustomEvent} */ (event).detail;
    dialog.close();
    if ("place" in made) return joined(made);
    const verb = made.maintenance ? "Blocked" : made.state === "pending" ? "Requested" : "Booked";
    report(`${verb} ${spanWords(made)}${made.series ? ", and its repeats" : ""}.`, made);
  });
  form.addEventListener("refused", (event) => {
    const { rule, next_free, own } = /** @type {CustomEvent} */ (event).detail.body ?? {};
    const { repeat, maintenance } = read(form);
    suggested = next_free;
    // For a series, the slot may be that of a later date, and the dates before it would be dropped.
    nextFree.hidden = !suggested || Boolean(repeat?.every);
    wait.hidden = rule !== "clash" || Boolean(own || repeat?.every || maintenance);
  });
  nextFree.addEventListener("click", () => {
    if (suggested) setSpan(suggested);
    find("#confirm").focus();
  });
  dialog.addEventListener("close", () => sketch());

  return async (span, beside) => {
    form.reset();
    setSpan(span);
    // The calendar draws the sketch by then.
    await new Promise(requestAnimationFrame);
    open(beside());
    // On a phone, the keyboard would cover the form.
    if (matchMedia("(pointer: coarse)").matches) find("#confirm").focus();
  };
}
