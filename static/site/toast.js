/** A short message at the foot of the window, which says what has just been done. */

import { element, find } from "./dom.js";

const SHOWN_MS = 12_000;

/**
 * It takes the place of the one before, and stays while the pointer or the focus is on it.
 * @param {string} words
 * @param {{label: string, run: () => unknown}} [action] if it throws, the reason is shown instead
 */
export function toast(words, action) {
  const close = element("button", { className: "quiet", ariaLabel: "Dismiss", onclick: () => shown.remove() }, "✕");
  const shown = element("div", { className: "toast" }, element("span", {}, words), close);
  if (action) {
    const onclick = async () => {
      shown.remove();
      try {
        await action.run();
      } catch (error) {
        if (error instanceof Error && error.message) toast(error.message);
      }
    };
    close.before(element("button", { onclick }, action.label));
  }
  find(".toasts").replaceChildren(shown);
  const leave = () => (shown.matches(":hover, :focus-within") ? setTimeout(leave, SHOWN_MS) : shown.remove());
  setTimeout(leave, SHOWN_MS);
}
