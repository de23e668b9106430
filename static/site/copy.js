/** Copy buttons. `data-copy="id"` names the element to copy; without a name, it is the field beside the button. */

const SHOWN_MS = 2000;

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("[data-copy]") : null;
  if (!(button instanceof HTMLElement)) return;
  const { copy } = button.dataset;
  const source = copy ? document.getElementById(copy) : button.parentElement?.querySelector("input");
  if (!source) return;
  const isField = source instanceof HTMLInputElement || source instanceof HTMLTextAreaElement;
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", isField ? source.value : source.textContent.trim());
    event.preventDefault();
    event.stopPropagation();
  };
  // `navigator.clipboard` is missing where the lab is served by plain HTTP.
  addEventListener("copy", fill, true);
  const copied = document.execCommand("copy");
  removeEventListener("copy", fill, true);
  if (!copied || "copied" in button.dataset) return;
  const words = [...button.childNodes];
  button.dataset.copied = "";
  button.ariaLive = "polite";
  button.textContent = "Copied";
  setTimeout(() => {
    button.replaceChildren(...words);
    delete button.dataset.copied;
  }, SHOWN_MS);
});
