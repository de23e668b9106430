/** Asks which dates of a series a change is for. */

import { element } from "../site/dom.js";

const CHOICES = { one: "Only this date", later: "This and later dates", all: "All dates" };

/**
 * @param {string} question
 * @param {string} [usual] the choice that Enter makes
 * @returns {Promise<string>} the API's `dates`, or "" if the person goes back
 */
export function whichDates(question, usual = "one") {
  const choices = Object.entries(CHOICES).map(([value, words]) =>
    element("button", { value, autofocus: value === usual, className: value === usual ? "primary" : "" }, words),
  );
  const back = element("button", { value: "", className: "quiet" }, "Go back");
  const form = element("form", { method: "dialog", className: "stack" }, element("h2", {}, question), ...choices, back);
  const dialog = element("dialog", { ariaLabel: question, className: "which-dates" }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/** A button with `data-which="question"` asks it before its form is sent, and adds the answer to the call. */
export function askForDates() {
  let answered = false;
  /** @param {SubmitEvent} event */
  async function ask(event) {
    const [form, button] = [/** @type {HTMLFormElement} */ (event.target), event.submitter];
    if (answered || !button?.dataset.which) return;
    event.preventDefault();
    event.stopPropagation();
    const dates = await whichDates(button.dataset.which, button.dataset.usual);
    if (!dates) return;
    const call = (button.dataset.call ?? form.dataset.call ?? "").replace(/[?&]dates=\w+/, "");
    button.dataset.call = `${call}${call.includes("?") ? "&" : "?"}dates=${dates}`;
    answered = true;
    form.requestSubmit(button);
    answered = false;
  }
  document.addEventListener("submit", ask, true);
}
