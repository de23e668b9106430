/** Shortcuts of one letter. They rest while a field has the focus or a dialog is open. */

/** @param {Record<string, () => unknown>} actions by the letter in lower case. Z also works with Ctrl. */
export function shortcuts(actions) {
  document.addEventListener("keydown", (event) => {
    const letter = event.key.toLowerCase();
    const combined = event.altKey || event.shiftKey || (letter !== "z" && (event.ctrlKey || event.metaKey));
    const busy = document.querySelector("dialog[open], :is(input, select, textarea):focus");
    if (combined || busy || !Object.hasOwn(actions, letter)) return;
    event.preventDefault();
    actions[letter]?.();
  });
}
