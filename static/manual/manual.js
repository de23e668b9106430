/** A page of the manual: its menu is folded on a phone, and each example gets a Copy button. */

const contents = /** @type {HTMLDetailsElement} */ (document.getElementById("contents"));
const wide = matchMedia("(min-width: 52rem)");
const unfold = () => (contents.open = wide.matches);
wide.addEventListener("change", unfold);
unfold();

const current = contents.querySelector("[aria-current]");
if (wide.matches && current instanceof HTMLElement && contents.parentElement) {
  contents.parentElement.scrollTop = current.offsetTop - innerHeight * 0.7;
}

for (const [index, code] of document.querySelectorAll("article pre").entries()) {
  code.id = `example-${index + 1}`;
  code.classList.add("scroll");
  code.setAttribute("tabindex", "0");
  if (code.closest(".highlight-text, .highlight-console")) continue;
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.dataset.copy = code.id;
  code.after(button);
}
