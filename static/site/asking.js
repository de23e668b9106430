/** A question to confirm before something that cannot be undone. */

import { element } from "./dom.js";

/**
 * @param {string} question
 * @param {string[]} [consequences]
 * @returns {Promise<boolean>}
 */
export function agreed(question, consequences = []) {
  const list = element("ul", {}, ...consequences.map((each) => element("li", {}, each)));
  const words = consequences.length
    ? [element("h2", {}, question), element("p", { className: "muted" }, "What this does:"), list]
    : [element("p", {}, question)];
  const no = element("button", {}, "No");
  const yes = element("button", { className: "primary", value: "yes" }, "Yes");
  const choices = element("form", { method: "dialog", className: "row" }, no, yes);
  const dialog = element("dialog", { ariaLabel: "Are you sure?", className: "asking" }, ...words, choices);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
