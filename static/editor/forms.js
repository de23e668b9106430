/** The forms that act on the design, and showing what went wrong with what they started. */

import { element, find } from "../site/dom.js";
import { reason } from "./format.js";
import { say } from "./model/store.js";

/** @typedef {{min: number, max: number, whole?: boolean, step?: number}} Bounds */

/** A field that follows the site's rule for numbers. @param {Bounds} bounds */
export function numberInput({ min, max, whole, step = 1 }) {
  const input = element("input", {
    min: `${min}`,
    max: `${max}`,
    step: `${step}`,
    autocomplete: "off",
    required: true,
  });
  input.dataset.number = whole ? "whole" : "";
  return input;
}

const MAX_FILE_MB = 32;

/** The body of an upload, or a refusal that spares the wait for the server's. @param {File} file */
export function fileBody(file) {
  if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`${file.name} is larger than ${MAX_FILE_MB} MB.`);
  const body = new FormData();
  body.set("file", file);
  return body;
}

/** Runs an action. A failure is shown in the open dialog, or else on the page. @param {() => unknown} action */
export async function attempt(action) {
  const notice = () => document.querySelector("dialog[open] [role=alert]");
  notice()?.replaceChildren();
  try {
    await action();
  } catch (error) {
    if (notice()) notice()?.replaceChildren(reason(error, document.querySelector("dialog[open]")));
    else say(reason(error), "error");
  }
}

/** `choice` is the value of the button that was pressed.
 * @type {(selector: string, action: (form: HTMLFormElement, choice: string) => unknown) => void} */
export function onSubmit(selector, action) {
  const form = find(selector, HTMLFormElement);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(() => action(form, event.submitter?.getAttribute("value") ?? ""));
  });
}
