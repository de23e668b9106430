/** The active plane's items as exact numbers. A block of cells can be pasted into it. */

/** @import { Item } from "../model/design.js" */

import { element, find } from "../../site/dom.js";
import { toggled } from "../actions.js";
import { counted } from "../format.js";
import { attempt } from "../forms.js";
import { cellsOf, pasted, rowsOf } from "../model/cells.js";
import { changed, idsOf } from "../model/edits.js";
import { KINDS, MAX_UM, labelOf, titleOf, valueOf, withValue } from "../model/kinds.js";
import { poseOf } from "../model/moves.js";
import { activeIndex, activePlane, commit, say, set, state, watch } from "../model/store.js";
import { numberField, pagedRows } from "./rows.js";

/** @typedef {{item: Item, name: string}} Line */

/** The heading of each column, or "" for one that no item of the plane has. */
let headings = cellsOf("spot").map(() => "");

/** @type {(item: Item, key: string, text: string) => void} */
function paste(item, key, text) {
  const before = state.committed;
  const { design, selection } = pasted(state.design, { item, key }, text, state.keyFrame);
  commit(design, { selection });
  if (state.committed !== before) say(`Pasted ${counted(selection.size, "row")}.`);
}

/** @type {(current: () => Line, column: number) => ReturnType<typeof numberField>} */
function cellAt(current, column) {
  const key = () => cellsOf(current().item.kind)[column]?.key ?? "";
  const cell = numberField({ min: -MAX_UM, max: MAX_UM }, (value) =>
    commit(changed(state.design, idsOf([current().item]), (item) => withValue(item, key(), value), state.keyFrame)),
  );
  cell.input.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!/[\t\n]/.test(text.trim())) return;
    event.preventDefault();
    attempt(() => paste(current().item, key(), text));
  });
  return cell;
}

/** @type {import("./rows.js").RowMaker<Line>} */
function itemRow(current) {
  const [chosen, words] = [element("input", { type: "checkbox" }), element("span")];
  const label = element("label", {}, chosen, words);
  chosen.addEventListener("change", () => set({ selection: toggled(state.selection, current().item.id) }));
  const cells = headings.map((_, column) => cellAt(current, column));
  return {
    cells: [label, ...cells.map((cell) => cell.input)],
    fill({ item, name }) {
      words.textContent = name;
      label.title = state.marks.get(item.id) ?? "";
      chosen.checked = state.selection.has(item.id);
      cellsOf(item.kind).forEach((field, column) => {
        const { input, show } = cells[column];
        input.parentElement?.toggleAttribute("hidden", !headings[column]);
        input.hidden = !field;
        if (!field?.bounds) return;
        const { min, max, whole, step = 1 } = field.bounds;
        Object.assign(input, { min, max, step, required: !field.free, placeholder: field.free ? "free" : "" });
        input.dataset.number = whole ? "whole" : "";
        show(
          /** @type {number | null} */ (valueOf(poseOf(item, state.keyFrame), field)),
          `${name} ${field.name.toLowerCase()}`,
        );
      });
      return chosen.checked;
    },
  };
}

/** Items are numbered as in messages and reports: spots and discs through the whole design, and the others within
 * their plane, where all shapes count together. @returns {Line[]} */
function lines() {
  /** @type {Record<string, number>} */
  const counts = { spots: 0, discs: 0 };
  for (const { items } of state.design.planes.slice(0, activeIndex())) {
    for (const { kind } of items) if (kind === "spot" || kind === "disc") counts[KINDS[kind].list]++;
  }
  const numbers = new Map();
  for (const item of activePlane().items) {
    const { list } = KINDS[item.kind];
    numbers.set(item, (counts[list] = (counts[list] ?? 0) + 1));
  }
  return rowsOf(activePlane()).map((item) => ({
    item,
    name: `${titleOf(item.kind).replace(" beam", "")} ${numbers.get(item)}`,
  }));
}

export function startTable() {
  const show = pagedRows("#items", itemRow);
  // Thousands of numbers that change in every frame of a drag are of no use to anyone, and cost the frame.
  watch(["committed", "activeId", "selection", "marks", "keyFrame"], () => {
    const all = lines();
    const kinds = [...new Set(all.map(({ item }) => item.kind))].map(cellsOf);
    const fields = headings.map((_, column) => kinds.find((cells) => cells[column])?.[column]);
    headings = fields.map((field) => (field ? labelOf(field) : ""));
    const heads = fields.map((field, column) =>
      element("th", { hidden: !field, title: field?.help ?? "" }, headings[column]),
    );
    find("#items thead tr").replaceChildren(element("th", {}, "Item"), ...heads);
    show(all, state.selection.size === 1 ? all.findIndex(({ item }) => state.selection.has(item.id)) : -1);
    find("#no-items").hidden = all.length > 0;
  });
}
