/** A plane as a table, and a spreadsheet's cells pasted into it. */

/** @import { Design, Item, Plane } from "./design.js" */
/** @import { Field } from "./kinds.js" */

import { checked } from "../../site/numbers.js";
import { copiesOf, idsOf } from "./edits.js";
import { KINDS, fieldOf, withValue } from "./kinds.js";
import { changedAt } from "./moves.js";

const COLUMNS = ["x_um", "y_um", "diameter_um", "power", "charge", "phase_rad", "width_um", "height_um"];

/** Its items, kind by kind. @param {Plane} plane */
export function rowsOf({ items }) {
  const groups = Map.groupBy(items, (item) => `${item.kind}`);
  return Object.keys(KINDS).flatMap((kind) => groups.get(kind) ?? []);
}

/** Every column that the table can have, with the field that each kind has in it. @type {(kind: Item["kind"]) => (Field | undefined)[]} */
export const cellsOf = (kind) => COLUMNS.map((key) => fieldOf(kind, key));

/** @type {(text: string, field: Field, place: string) => number | null} */
function valueIn(text, { name, bounds, free }, place) {
  const input = {
    value: text,
    min: `${bounds?.min}`,
    max: `${bounds?.max}`,
    dataset: { number: bounds?.whole ? "whole" : "" },
  };
  try {
    const value = checked(/** @type {any} */ (input));
    if (value === undefined && !free) throw new Error("The cell is empty.");
    return value ?? null;
  } catch (error) {
    throw new Error(`Nothing was pasted. ${place}, ${name}: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
}

/**
 * Fills the table from one cell, to the right and down through the items of that kind. Further rows become new items
 * like the last one. One bad cell throws, and so refuses all.
 * @param {Design} design
 * @param {{item: Item, key: string}} from
 * @param {string} text rows of cells with tabs between them
 * @param {number} keyFrame
 */
export function pasted(design, { item: first, key }, text, keyFrame) {
  const plane = /** @type {Plane} */ (design.planes.find(({ items }) => items.some(({ id }) => id === first.id)));
  const alike = plane.items.filter((item) => item.kind === first.kind);
  const below = alike.slice(alike.findIndex(({ id }) => id === first.id));
  const fields = cellsOf(first.kind)
    .slice(COLUMNS.indexOf(key))
    .filter((field) => field !== undefined);
  const filled = text
    .replace(/[\r\n]+$/, "")
    .split(/\r?\n/)
    .map((line, row) => {
      const cells = line.split("\t");
      if (cells.length > fields.length) {
        const room = fields.map((field) => field.name).join(", ");
        throw new Error(
          `Nothing was pasted. Row ${row + 1} has ${cells.length} cells, but there is room for only ${room} from this column on.`,
        );
      }
      const values = cells.map((cell, column) => valueIn(cell, fields[column], `Row ${row + 1}`));
      const fill = (/** @type {Item} */ item) =>
        values.reduce((so, value, at) => withValue(so, fields[at].key, value), item);
      if (below[row]) return changedAt(below[row], keyFrame, fill);
      const [fresh] = copiesOf(alike.slice(-1));
      return fill(fresh.kind === "spot" ? { ...fresh, moves: undefined } : fresh);
    });
  const byId = new Map(filled.map((item) => [item.id, item]));
  const items = plane.items.map((item) => byId.get(item.id) ?? item).concat(filled.slice(below.length));
  const planes = design.planes.map((each) => (each === plane ? { ...plane, items } : each));
  return { design: { ...design, planes }, selection: idsOf(filled) };
}
