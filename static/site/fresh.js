/** Keeps the parts of a page that are marked `data-fresh` as the server would draw them now. */

/**
 * A part is replaced only when the server draws it otherwise, so what a person opened or typed in it stays.
 * @param {number | (() => number)} everyMs
 * @param {() => void} [changed]
 * @returns a function that refreshes the parts at once
 */
export function keepFresh(everyMs, changed) {
  const drawn = new Map([...document.querySelectorAll("[data-fresh]")].map((part) => [part.id, part.outerHTML]));
  const later = () => setTimeout(() => refresh().then(later), typeof everyMs === "number" ? everyMs : everyMs());
  async function refresh() {
    // A lab that is away for a moment is simply asked again.
    const text = document.hidden
      ? ""
      : await fetch(location.href)
          .then((answer) => answer.text())
          .catch(() => "");
    for (const part of new DOMParser().parseFromString(text, "text/html").querySelectorAll("[data-fresh]")) {
      const old = document.getElementById(part.id);
      // A form that is being sent must stay to show its answer.
      if (!old || old.querySelector("form[aria-busy]") || drawn.get(part.id) === part.outerHTML) continue;
      drawn.set(part.id, part.outerHTML);
      const focused = old.querySelector("a:focus")?.getAttribute("href");
      old.replaceWith(part);
      [...part.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
      changed?.();
    }
  }
  later();
  return refresh;
}
