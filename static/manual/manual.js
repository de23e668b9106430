/** A page of the manual: its menu is folded on a phone, pictures open at full size, and examples get a Copy button. */

const contents = /** @type {HTMLDetailsElement} */ (document.getElementById("contents"));
const wide = matchMedia("(min-width: 52rem)");
const unfold = () => (contents.open = wide.matches);
wide.addEventListener("change", unfold);
unfold();

const current = contents.querySelector("[aria-current]");
if (wide.matches && current instanceof HTMLElement) contents.scrollTop = current.offsetTop - innerHeight * 0.7;

for (const picture of document.querySelector("article")?.querySelectorAll("img") ?? []) {
  const link = Object.assign(document.createElement("a"), { href: picture.src });
  picture.replaceWith(link);
  link.append(picture);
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
