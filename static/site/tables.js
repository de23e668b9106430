/** Keeps tables usable on a narrow screen, whether the server or a script has made them. */

/** A part that scrolls must be reachable by keyboard. */
const overflows = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const frame = target.closest(".scroll");
    if (frame && (frame.scrollWidth > frame.clientWidth || frame.scrollHeight > frame.clientHeight))
      frame.setAttribute("tabindex", "0");
  }
});

/** The first column that has a heading names the row, so it needs no label. @param {HTMLTableElement} table */
function label(table) {
  const headings = [...(table.tHead?.rows[0]?.cells ?? [])].map((cell) =>
    cell.querySelector(".visually-hidden:only-child") ? "" : cell.textContent.trim(),
  );
  const first = headings.findIndex(Boolean);
  for (const cell of table.querySelectorAll("td")) {
    const heading = headings[cell.cellIndex];
    if (heading && cell.cellIndex > first && cell.colSpan === 1) cell.dataset.label ??= heading;
  }
}

/** @param {Element} part */
function prepare(part) {
  for (const frame of [part.closest(".scroll"), ...part.querySelectorAll(".scroll")]) {
    if (frame) [frame, ...frame.querySelectorAll(":scope > table")].forEach((each) => overflows.observe(each));
  }
  for (const table of [part.closest("table"), ...part.querySelectorAll("table")]) {
    if (table?.matches(".stacked")) label(table);
  }
}

prepare(document.body);
new MutationObserver((changes) => {
  const adding = changes.filter(({ addedNodes }) => [...addedNodes].some((node) => node instanceof Element));
  for (const part of new Set(adding.map(({ target }) => target))) prepare(/** @type {Element} */ (part));
}).observe(document.body, { childList: true, subtree: true });
