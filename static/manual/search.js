/** Tells Sphinx's search where the manual is, and quotes the best passage of each page that it finds. */

const EXCERPT = 240;
const phrase = (new URLSearchParams(location.search).get("q") ?? "").trim().toLowerCase();

/** @param {Element} passage */
const textOf = (passage) => passage.textContent.trim().replace(/\s+/g, " ");

/** @param {string} html @param {Set<string>} stems @param {string} anchor of a heading that matched, if any */
function quote(html, stems, anchor) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const sign of page.querySelectorAll(".headerlink")) sign.remove();
  for (const cell of page.querySelectorAll("td:not(:last-child, :empty)")) cell.append(" ·");
  const words = [phrase, ...stems];
  const score = (/** @type {Element} */ passage) =>
    words.filter((word) => textOf(passage).toLowerCase().includes(word)).length;
  const part = page.getElementById(anchor.slice(1)) ?? page.querySelector("article");
  const passages = [...(part?.querySelectorAll("p:not(table p), tbody tr, pre") ?? [])];
  const [best] = passages.toSorted((one, other) => score(other) - score(one));
  const summary = Object.assign(document.createElement("p"), { className: "context" });
  if (!best) return summary;

  const text = textOf(best);
  const at = words.map((word) => text.toLowerCase().indexOf(word)).find((index) => index >= 0) ?? 0;
  const start = at < EXCERPT * 0.75 ? 0 : text.lastIndexOf(" ", at - EXCERPT / 3) + 1;
  const end = text.indexOf(" ", start + EXCERPT);
  summary.append(`${start ? "… " : ""}${end < 0 ? text.slice(start) : `${text.slice(start, end)} …`}`);

  const section = best.closest("section section");
  const address = page.querySelector("#contents [aria-current]")?.getAttribute("href");
  if (section && !anchor) {
    const textContent = section.querySelector("h2, h3, h4")?.textContent;
    summary.prepend(
      Object.assign(document.createElement("a"), { href: `${address}#${section.id}`, textContent }),
      ": ",
    );
  }
  return summary;
}

const PLAINER = {
  "Search Results": "Results",
  "Search finished, found one page matching the search query.": ["One result.", "${resultCount} results."],
  "Your search did not match any documents. Please make sure that all words are spelled correctly and that you've selected enough categories.":
    "No page has all of these words. Try fewer words, or look in the glossary under Concepts.",
};

document.documentElement.dataset.content_root = "/manual/";
// @ts-expect-error Sphinx's script declares it.
Search.makeSearchSummary = quote;
// @ts-expect-error This one too.
Documentation.TRANSLATIONS = PLAINER;
