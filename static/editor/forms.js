/** Reading forms, and showing what went wrong with what they started. */

import { find } from "../site/dom.js";
import { reason } from "./format.js";
import { say } from "./model/store.js";

/** @type {(form: HTMLFormElement) => Record<string, string>} */
export const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));

/** @type {(form: HTMLFormElement) => Record<string, number>} */
export const numbersOf = (form) =>
  Object.fromEntries(Object.entries(valuesOf(form)).map(([name, value]) => [name, Number(value)]));

/** Runs an action. A failure is shown in the open dialog, or else on the page. @param {() => unknown} action */
export async function attempt(action) {
  const notice = () => document.querySelector("dialog[open] [role=alert]");
  notice()?.replaceChildren();
  try {
    await action();
  } catch (error) {
    if (notice()) notice()?.replaceChildren(reason(error));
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
