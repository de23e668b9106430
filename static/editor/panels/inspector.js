/** The inspector: the selection's values as they are, each of which is changed by typing another. */

/** @import { Item } from "../model/design.js" */
/** @import { Field } from "../model/kinds.js" */
/** @typedef {{field: Field, value: number | boolean | null | undefined, take: (value: any) => void}} Entry */

import { element, find } from "../../site/dom.js";
import { sendSelection } from "../actions.js";
import { counted, number } from "../format.js";
import { attempt } from "../forms.js";
import { inspect } from "../model/inspection.js";
import { KINDS, labelOf, titleOf } from "../model/kinds.js";
import { commit, selectedPoses, state, watch } from "../model/store.js";
import { showPhase } from "./phase.js";
import { numberField } from "./rows.js";

// With more selected, the values follow a drag only when it ends.
const MOST_WHILE_DRAGGING = 2000;

const holder = find("#inspector");
const twoPhoton = find("#two-photon input", HTMLInputElement);

/** Controls are kept while their fields stay the same, so that one keeps its focus through an edit.
 * @type {{field: Field, label: HTMLElement, show: (value: Entry["value"]) => void}[]} */
let controls = [];

/** @type {Field} */
const PLANE = { key: "plane", name: "Plane", bounds: { min: 1, max: 1e5, whole: true } };
/** @type {Field} */
const COPY_TO = { ...PLANE, key: "copy", name: "Copy to plane" };

/** @type {(copy: boolean) => (planeNumber: number) => void} */
const sender = (copy) => (planeNumber) => {
  const { planes } = state.design;
  if (planeNumber > planes.length)
    throw new Error(`There is no plane ${planeNumber}. The design has ${counted(planes.length, "plane")}.`);
  sendSelection(planes[planeNumber - 1], copy);
};

/** @returns {Entry[]} */
function entries() {
  const { design, selection, keyFrame } = state;
  const rows = inspect(design, selection, keyFrame).map(({ field, value, edit }) => ({
    field,
    value,
    // The next disc is as large as the last one that was given a size.
    take: (/** @type {any} */ typed) => commit(edit(typed), field.key === "diameter_um" ? { disc_um: typed } : {}),
  }));
  if (!rows.length || design.planes.length < 2) return rows;
  const holders = design.planes.flatMap(({ items }, index) =>
    items.some(({ id }) => selection.has(id)) ? index + 1 : [],
  );
  const plane = { field: PLANE, value: holders.length === 1 ? holders[0] : undefined, take: sender(false) };
  return [...rows, plane, { field: COPY_TO, value: null, take: sender(true) }];
}

/** @param {Field} field */
function controlFor(field) {
  const take = (/** @type {unknown} */ value) =>
    attempt(() =>
      entries()
        .find((entry) => entry.field === field)
        ?.take(value),
    );
  const words = labelOf(field);
  if (!field.bounds) {
    const box = element("input", { type: "checkbox" });
    box.addEventListener("change", () => take(box.checked));
    const show = (/** @type {Entry["value"]} */ value) =>
      Object.assign(box, { checked: value, indeterminate: value === undefined });
    return { field, label: element("label", { className: "tick" }, box, words), show };
  }
  const { input, show } = numberField(field.bounds, (value) => (value !== null || field.free) && take(value));
  return {
    field,
    label: element("label", { className: "field", title: field.help ?? "" }, element("span", {}, words), input),
    /** @param {Entry["value"]} value */
    show(value) {
      show(/** @type {number | null | undefined} */ (value), words);
      input.placeholder = value === undefined ? "mixed" : field.free ? "free" : field === COPY_TO ? "its number" : "";
      // An empty field that is required would hold up Ctrl+Enter.
      input.required = !field.free && typeof value === "number";
    },
  };
}

function showFields() {
  if (state.design !== state.committed && state.selection.size > MOST_WHILE_DRAGGING) return;
  const now = entries();
  if (now.length !== controls.length || now.some(({ field }, index) => field !== controls[index].field)) {
    const kept = new Map(controls.map((control) => [control.field, control]));
    controls = now.map(({ field }) => kept.get(field) ?? controlFor(field));
    holder.replaceChildren(...controls.map(({ label }) => label));
  }
  now.forEach(({ value }, index) => controls[index].show(value));
}

/** @param {Item[]} items */
function summary(items) {
  if (!items.length) return "Nothing selected";
  const [{ kind, x_um, y_um }] = items;
  if (items.length === 1) return `${titleOf(kind)} at x ${number(x_um)}, y ${number(y_um)}\u00a0µm.`;
  return `${counted(items.length, items.every((item) => item.kind === kind) ? KINDS[kind].noun : "item")} selected`;
}

function showTools() {
  const items = selectedPoses();
  const has = (/** @type {Item["kind"]} */ kind) => items.some((item) => item.kind === kind);
  const picture = items.length === 1 && items[0].kind === "picture" ? items[0] : undefined;
  find("#selected").textContent = summary(items);
  find("#selected-problem").textContent = (items.length === 1 && state.marks.get(items[0].id)) || "";
  find("#selection-tools").hidden = !items.length;
  find("#selection-hint").hidden = items.length > 0;
  find("[data-command=edit-picture]").hidden = !picture;
  find("[data-command=to-discs]").hidden = !has("spot");
  find("[data-command=to-spots]").hidden = !has("disc");
  showPhase(picture);
}

function showTwoPhoton() {
  const { planes, two_photon = false } = state.design;
  twoPhoton.checked = two_photon;
  find("#two-photon").hidden = !two_photon && !planes.some(({ items }) => items.some(({ kind }) => kind === "disc"));
}

export function startInspector() {
  watch(["design", "committed", "selection", "keyFrame"], showFields);
  watch(["committed", "selection", "keyFrame", "marks"], showTools);
  watch(["committed"], showTwoPhoton);
  twoPhoton.addEventListener("change", () => commit({ ...state.design, two_photon: twoPhoton.checked }));
}
