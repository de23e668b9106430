/** A question to confirm before something that cannot be undone. */

import { element } from "./dom.js";

/**
 * @param {string} question
 * @returns {Promise<boolean>}
 */
export function agreed(question) {
  const no = element("button", {}, "No");
  const yes = element("button", { className: "primary", value: "yes" }, "Yes");
  const choices = element("form", { method: "dialog", className: "row" }, no, yes);
  const dialog = element("dialog", { ariaLabel: "Are you sure?" }, element("p", {}, question), choices);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
