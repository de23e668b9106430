/** The form for a new booking. After a refusal it offers the next free slot and the wait list. */

import { ApiError, api } from "../site/api.js";
import { find } from "../site/dom.js";
import { read, setMoment } from "../site/fields.js";
import { VIEWER_ZONE, lengthWords, spanWords } from "./clocks.js";

/** @typedef {{start: Date | string, end: Date | string}} Span */

/**
 * @param {number} rig
 * @param {string} rigZone
 * @param {(words: string) => void} done
 * @returns {(span: Span, taken?: boolean) => void} opens the form
 */
export function bookingDialog(rig, rigZone, done) {
  const dialog = find("#new-booking", HTMLDialogElement);
  const form = find("#new-booking form", HTMLFormElement);
  const [start, end] = ["start", "end"].map((name) => find(`#new-booking [name=${name}]`, HTMLInputElement));
  const [problem, nextFree, wait] = ["#problem", "#next-free", "#wait"].map((id) => find(id));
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
    const repeats = find("[name=every]", HTMLSelectElement).value !== "";
    find("#until").hidden = find("[name=until]", HTMLInputElement).disabled = !repeats;
    find("#confirm").textContent = maintenance ? "Block" : "Book";
    const span = /** @type {Span} */ (read(form));
    const hours = (new Date(span.end).getTime() - new Date(span.start).getTime()) / 3.6e6;
    find("#at-rig").textContent =
      hours > 0 ? `${lengthWords(hours)}. At the rig: ${spanWords(span, rigZone)}` : "";
    problem.textContent = "";
    nextFree.hidden = wait.hidden = true;
  }

  /** @param {() => Promise<string>} action */
  async function attempt(action) {
    if (form.ariaBusy || !form.reportValidity()) return;
    form.ariaBusy = "true";
    try {
      done(await action());
      dialog.close();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      suggested = error.body.next_free;
      const local = suggested && rigZone !== VIEWER_ZONE ? ` For you that is ${spanWords(suggested)}.` : "";
      problem.textContent = error.message + local;
      nextFree.hidden = !suggested;
      wait.hidden = error.body.rule !== "clash" || Boolean(read(form).every);
    } finally {
      form.ariaBusy = null;
    }
  }

  async function book() {
    const { maintenance, every, until, ...fields } = read(form);
    if (maintenance) return `Blocked ${spanWords(await api("POST", `rigs/${rig}/maintenance`, fields))}.`;
    const repeat = every ? { every, until, time_zone: VIEWER_ZONE } : null;
    const booking = await api("POST", "bookings", { ...fields, rig, repeat });
    const pending = booking.state === "pending" ? " It awaits an operator's approval." : "";
    return `Booked ${spanWords(booking)}${repeat ? ", and its repeats" : ""}.${pending}`;
  }

  async function joinWaitList() {
    const wish = await api("POST", "wait-list", { ...read(form), rig });
    return `You are on the wait list for ${spanWords(wish)}.`;
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(book);
  });
  wait.addEventListener("click", () => attempt(joinWaitList));
  nextFree.addEventListener("click", () => {
    if (suggested) setSpan(suggested);
    find("#confirm").focus();
  });
  find("#close").addEventListener("click", () => dialog.close());

  return (span, taken = false) => {
    form.reset();
    setSpan(span);
    if (taken)
      problem.textContent = "This time is taken. On the wait list, you are offered it if it comes free.";
    wait.hidden = !taken;
    dialog.showModal();
  };
}
