/** Runs side by side: their pictures. While some still run, the page follows them. */

import { find, pageData } from "../site/dom.js";
import { keepFresh } from "../site/fresh.js";
import { Viewer } from "./viewer.js";

/** @typedef {{label: string, stack: import("./viewer.js").Stack}} Entry */

const POLL_MS = 1000;

/** @type {{entries: Entry[], colours: number[][], running: boolean}} */
const { entries, colours, running } = pageData("compare-data");

if (running) {
  keepFresh(POLL_MS, () => document.querySelector("progress") || location.reload());
} else if (entries.length) {
  const viewer = new Viewer(
    entries.map((entry) => entry.stack),
    colours,
  );
  const choice = find("#kind-choice", HTMLSelectElement);
  const showRows = () => {
    const kind = /** @type {import("./source.js").Kind} */ (choice.value);
    viewer.show(entries.map(({ stack, label }) => ({ stack, kind, label })));
  };
  choice.addEventListener("change", showRows);
  showRows();
}
