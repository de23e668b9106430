/** What keys, buttons and the views do to the state. */

/** @import { Box, Item, Plane, Point, Shape } from "./model/design.js" */

import { counted, depth } from "./format.js";
import {
  MAX_KEY_FRAMES,
  boundsOf,
  centreOf,
  discAt,
  keyFrameCount,
  newId,
  planeAt,
  spotAt,
  withPlanes,
} from "./model/design.js";
import { added, converted, copiesOf, idsOf, moved, removed, scaled, turned } from "./model/edits.js";
import { tidy } from "./model/kinds.js";
import { repeated, withoutKeyFrame } from "./model/moves.js";
import { freeDepth, swapped } from "./model/planes.js";
import {
  activeIndex,
  activePlane,
  commit,
  room,
  say,
  selectedItems,
  selectedPoses,
  set,
  state,
} from "./model/store.js";

/** @type {(point: Point, free?: boolean) => Point} */
export function snapped({ x_um, y_um }, free = false) {
  const step = state.snap && !free ? state.grid_um : 0.1;
  return { x_um: tidy(Math.round(x_um / step) * step), y_um: tidy(Math.round(y_um / step) * step) };
}

/** @type {(ids: ReadonlySet<number>, id: number) => Set<number>} */
export function toggled(ids, id) {
  const others = new Set(ids);
  if (!others.delete(id)) others.add(id);
  return others;
}

/** @type {(box: Box) => Item} */
export const darkRegion = (box) => ({
  id: newId(),
  kind: "dark",
  ...centreOf(box),
  width_um: Math.max(tidy(box.right - box.left), 0.1),
  height_um: Math.max(tidy(box.bottom - box.top), 0.1),
});

/** Nobody should edit a plane that they cannot see. @param {number} planeId */
const shown = (planeId) => (state.hidden.has(planeId) ? toggled(state.hidden, planeId) : state.hidden);

/** @param {Item[]} items */
export const select = (items) => set({ selection: idsOf(items) });

/** @type {(plane: Plane, items?: Item[]) => void} */
export const activate = (plane, items = []) => set({ activeId: plane.id, selection: idsOf(items) });

/** @param {Item[]} items */
export const add = (items) =>
  commit(added(state.design, state.activeId, items), { selection: idsOf(items), hidden: shown(state.activeId) });

const discDiameter = () => state.disc_um || (state.limits?.disc_um ?? 20);

/** @type {(kind: "spot" | "disc", point: Point) => Item} */
export const newPoint = (kind, point) =>
  kind === "disc" ? discAt(point, discDiameter()) : spotAt(point.x_um, point.y_um);

/** Nothing stays selected, so that the arrows go on moving the cursor. @param {"spot" | "disc"} kind */
export function addAtCursor(kind) {
  add([newPoint(kind, state.cursor)]);
  select([]);
}

/**
 * Adds a shape where the active plane has the most room for it, off the zero order.
 * @param {Omit<Shape, "id">} sample with the power of a white of 1 for each µm²
 */
export function addShape(sample) {
  const power = Number((sample.power * state.white_per_um2).toPrecision(3));
  const [half_x_um, half_y_um] = room();
  const [x_um, y_um] = state.limits?.origin_um ?? [0, 0];
  const zeroOrder = discAt({ x_um, y_um }, 2 * (state.limits?.zero_order_um ?? 0));
  const others = [zeroOrder, ...activePlane().items].map((item) => boundsOf([item]));
  const places = [0.5, 0.9].flatMap((share) =>
    [-share, share].flatMap((down) =>
      [-share, share].map((across) => {
        const place = snapped({ x_um: across * half_x_um, y_um: down * half_y_um });
        const shape = /** @type {Shape} */ ({ ...sample, ...place, power, id: newId() });
        const { left, right, top, bottom } = boundsOf([shape]);
        const met = others.filter(
          (box) => box.left <= right && left <= box.right && box.top <= bottom && top <= box.bottom,
        );
        return { shape, crowd: met.length };
      }),
    ),
  );
  add([places.reduce((best, place) => (place.crowd < best.crowd ? place : best)).shape]);
  set({ tool: "select" });
}

/** @param {"spot" | "disc"} kind */
export const convertSelection = (kind) => commit(converted(state.design, state.selection, kind, discDiameter()));

export function addDarkAtCursor() {
  const { x_um, y_um } = state.cursor;
  const side_um = 10 * state.grid_um;
  add([darkRegion({ left: x_um, top: y_um, right: x_um + side_um, bottom: y_um + side_um })]);
}

export function deleteSelection() {
  if (state.selection.size) commit(removed(state.design, state.selection), { selection: new Set() });
}

/** Copies stay in their planes, a little aside. */
export function duplicateSelection() {
  if (!state.selection.size) return;
  const selection = new Set();
  const planes = state.design.planes.map((plane) => {
    const copies = copiesOf(plane.items.filter((item) => state.selection.has(item.id)));
    for (const copy of copies) selection.add(copy.id);
    return { ...plane, items: plane.items.concat(copies) };
  });
  const aside_um = 5 * state.grid_um;
  commit(moved({ ...state.design, planes }, selection, aside_um, aside_um), { selection });
}

/** Moves the selection, or the keyboard's cursor if there is none. @type {(dx_um: number, dy_um: number) => void} */
export function nudge(dx_um, dy_um) {
  if (state.selection.size)
    commit(moved(state.design, state.selection, dx_um, dy_um, state.keyFrame), {}, `nudge ${state.keyFrame}`);
  else set({ cursor: { x_um: tidy(state.cursor.x_um + dx_um), y_um: tidy(state.cursor.y_um + dy_um) } });
}

/** Scales and turns the selection about its middle. @param {{degrees?: number, factor?: number}} by */
export function transform({ degrees = 0, factor = 1 }) {
  const { design, selection, keyFrame } = state;
  if (!selection.size) return;
  const centre = centreOf(boundsOf(selectedPoses()));
  commit(turned(scaled(design, selection, centre, [factor, factor], keyFrame), selection, centre, degrees, keyFrame));
}

/** @type {(plane: Plane | undefined, copy: boolean) => void} */
export function sendSelection(plane, copy) {
  if (!plane || !state.selection.size) return;
  const items = copy ? copiesOf(selectedItems()) : selectedItems();
  const rest = copy ? state.design : removed(state.design, state.selection);
  commit(added(rest, plane.id, items), { activeId: plane.id, selection: idsOf(items), hidden: shown(plane.id) });
  say(`${copy ? "Copied" : "Moved"} ${counted(items.length, "item")} to the plane at ${depth(plane.z_um)}.`);
}

/** @type {(step: number) => Plane | undefined} */
export const neighbour = (step) => state.design.planes[activeIndex() + step];

/** @param {number} step */
export function stepPlane(step) {
  const plane = neighbour(step);
  if (plane) activate(plane);
}

/** Selects the next or the previous item of the active plane. @type {(step: number, extend: boolean) => void} */
export function stepItem(step, extend) {
  const { items } = activePlane();
  if (!items.length) return;
  const newest = [...state.selection].at(-1);
  const from = items.findIndex((item) => item.id === newest);
  const item = items[(Math.max(from, step > 0 ? -1 : 0) + step + items.length) % items.length];
  const kept = extend ? [...state.selection].filter((id) => id !== item.id) : [];
  set({ selection: new Set([...kept, item.id]) });
}

/** @param {Item[]} items */
export function addPlane(items = []) {
  const plane = planeAt(freeDepth(state.design, room()[2]), items);
  commit(withPlanes(state.design, [...state.design.planes, plane]), { activeId: plane.id, selection: new Set() });
}

export function deletePlane() {
  const others = state.design.planes.filter((plane) => plane.id !== state.activeId);
  const next = neighbour(1) ?? neighbour(-1);
  commit(withPlanes(state.design, others), { activeId: next?.id ?? 0, selection: new Set() });
}

/** With the one that is being edited, in which nothing may have moved yet. */
export const shownKeyFrames = () => Math.max(keyFrameCount(state.design), state.keyFrame + 1);

/** @param {number} step */
export const stepKeyFrame = (step) =>
  set({ keyFrame: Math.min(Math.max(state.keyFrame + step, 0), shownKeyFrames() - 1) });

/** The new key frame follows the present one, and starts as its copy. */
export function addKeyFrame() {
  if (shownKeyFrames() >= MAX_KEY_FRAMES)
    return say(`A design may have at most ${MAX_KEY_FRAMES} key frames.`, "error");
  const [design, keyFrame] = [repeated(state.design, state.keyFrame), state.keyFrame + 1];
  if (design === state.design) set({ keyFrame });
  else commit(design, { keyFrame });
  say(`This is key frame ${keyFrame + 1}. Move spots to where they should go.`);
}

export function deleteKeyFrame() {
  const [design, keyFrame] = [withoutKeyFrame(state.design, state.keyFrame), Math.max(state.keyFrame - 1, 0)];
  if (design === state.design) set({ keyFrame });
  else commit(design, { keyFrame });
}

/** Trades depths with a neighbour. @param {number} step */
export function reorderPlane(step) {
  const other = neighbour(step);
  if (other) commit(swapped(state.design, activePlane(), other));
}
