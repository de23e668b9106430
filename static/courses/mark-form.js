/** The form of a mark: its running total, and the saved comments, each of which is one line of the comment. */

import { element, find } from "../site/dom.js";
import { parseNumber } from "../site/numbers.js";

/** @param {HTMLInputElement} field */
function pointsIn(field) {
  try {
    return parseNumber(field.value);
  } catch {
    return 0; // It is empty, or the field itself says what is wrong.
  }
}

/** As if it were typed, so that it is checked and kept. @param {HTMLInputElement | HTMLTextAreaElement} field @param {string} value */
function type(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export class MarkForm {
  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.form = form;
    this.comment = find("#mark [name=comment]", HTMLTextAreaElement);
    this.adjustment = find("#mark [name=adjustment]", HTMLInputElement);
    this.questions = [...form.querySelectorAll("input")].filter((field) => field.dataset.answerId);
    this.saved = [...form.querySelectorAll("button")].filter((button) => button.dataset.line);
    for (const button of this.saved) button.addEventListener("click", () => this.toggle(button));
    for (const [at, field] of this.questions.entries()) this.watch(field, this.questions[at + 1]);
    form.addEventListener("input", () => this.draw());
    // By then, what was typed before a reload is back in the fields.
    addEventListener("pageshow", () => this.draw());
  }

  get changed() {
    return [...this.questions, this.adjustment, this.comment].some((field) => field.value !== field.defaultValue);
  }

  /** Enter goes on to the next question, and saves after the last. @param {HTMLInputElement} field @param {HTMLInputElement} [next] */
  watch(field, next) {
    field.addEventListener("focus", () => {
      field.select();
      // On a narrow screen the form is below the answers, and would scroll out of sight.
      if (getComputedStyle(find(".beside")).position === "sticky")
        find(`#${field.dataset.answerId}`).scrollIntoView({ block: "nearest" });
    });
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.ctrlKey || event.metaKey || !next) return;
      event.preventDefault();
      next.focus();
    });
  }

  draw() {
    const given = [...this.questions, this.adjustment].map(pointsIn);
    const total = given.reduce((sum, points) => sum + points, Number(this.form.dataset.automatic));
    find("#total").textContent = String(Number(Math.max(total, 0).toFixed(2)));
    const lines = this.comment.value.split("\n");
    for (const button of this.saved) button.ariaPressed = String(lines.includes(button.dataset.line ?? ""));
  }

  /** @param {HTMLButtonElement} button */
  toggle({ dataset: { line = "", points } }) {
    const lines = this.comment.value.split("\n");
    const at = lines.indexOf(line);
    if (at < 0) lines.push("", line);
    else lines.splice(at, lines[at + 1] === "" ? 2 : 1);
    type(this.comment, lines.join("\n").trim());
    const adjustment = pointsIn(this.adjustment) + (at < 0 ? 1 : -1) * Number(points);
    type(this.adjustment, String(Number(adjustment.toFixed(6))));
  }

  /** What is typed next must not run on in the line of a saved comment. */
  goToComment() {
    const { comment } = this;
    const last = comment.value.split("\n").at(-1);
    if (this.saved.some((button) => button.dataset.line === last)) comment.value += "\n\n";
    comment.focus();
    comment.setSelectionRange(comment.value.length, comment.value.length);
  }

  goToPoints() {
    (this.questions.find((field) => !field.value) ?? this.questions[0] ?? this.adjustment).focus();
  }

  /** For the question that has the focus, or else for all that have no points yet. */
  giveFullPoints() {
    const focused = this.questions.filter((field) => field === document.activeElement);
    for (const field of focused.length ? focused : this.questions.filter(({ value }) => !value)) type(field, field.max);
  }

  /** @param {string} address */
  saveAndGoTo(address) {
    const submitter = element("button", { hidden: true });
    submitter.setAttribute("data-then", address);
    this.form.append(submitter);
    this.form.requestSubmit(submitter);
    submitter.remove();
  }
}
