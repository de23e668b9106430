/** Keeps the parts of a page that are marked `data-fresh` as the server would draw them now. */

/**
 * @param {number | (() => number)} everyMs
 * @param {() => void} [changed]
 */
export function keepFresh(everyMs, changed) {
  setTimeout(async () => {
    // A lab that is away for a moment is simply asked again.
    const text = document.hidden ? "" : await fetch(location.href).then((answer) => answer.text()).catch(() => "");
    for (const part of new DOMParser().parseFromString(text, "text/html").querySelectorAll("[data-fresh]")) {
      const old = document.getElementById(part.id);
      if (!old || old.isEqualNode(part)) continue;
      const focused = old.querySelector("a:focus")?.getAttribute("href");
      old.replaceWith(part);
      [...part.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
      changed?.();
    }
    keepFresh(everyMs, changed);
  }, typeof everyMs === "number" ? everyMs : everyMs());
}
