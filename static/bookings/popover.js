/** A dialog that opens beside the thing that it is about. On a phone, the style sheet puts it at the bottom. */

const GAP = 8;

/** @type {(value: number, most: number) => number} */
const within = (value, most) => Math.max(GAP, Math.min(value, most - GAP));

/**
 * @param {HTMLDialogElement} dialog
 * @returns {(beside: Element) => void} opens it
 */
export function popover(dialog) {
  let anchor = new DOMRect();
  let typed = false;

  function place() {
    const { offsetWidth: width, offsetHeight: height } = dialog;
    const room = document.documentElement.clientWidth - width;
    const sides = [anchor.right + GAP, anchor.left - GAP - width];
    const left = sides.find((side) => side >= GAP && side <= room - GAP) ?? anchor.left + (anchor.width - width) / 2;
    const top = sides.includes(left) ? anchor.top : anchor.bottom + GAP;
    dialog.style.setProperty("--left", `${within(left, room)}px`);
    dialog.style.setProperty("--top", `${within(top, innerHeight - height)}px`);
  }

  new ResizeObserver(place).observe(dialog);
  addEventListener("resize", place);
  dialog.addEventListener("input", () => (typed = true));
  dialog.addEventListener("answered", () => (typed = false));
  // A stray click beside it must not lose what was typed. Escape and its button always close it.
  let pressedOutside = false;
  dialog.addEventListener("pointerdown", ({ target, clientX: x, clientY: y }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    pressedOutside = target === dialog && (x < left || x > right || y < top || y > bottom);
  });
  dialog.addEventListener("click", ({ target }) => target === dialog && pressedOutside && !typed && dialog.close());

  return (beside) => {
    anchor = beside.getBoundingClientRect();
    typed = pressedOutside = false;
    dialog.showModal();
    place();
  };
}
