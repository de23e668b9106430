/**
 * The editor's one state, with undo. `design` is what is on screen; `committed` is its last finished edit.
 * They differ during a drag, and while a dialog shows what it would do.
 *
 * @import { Box, Design, Plane, Point } from "./design.js"
 * @import { Backdrop, Outline } from "../../site/openapi.js"
 */

import { countOf, faultOf, itemsOf, withPlanes } from "./design.js";
import { idsOf } from "./edits.js";
import { poseOf } from "./moves.js";
import { alike, rebaser } from "./rebase.js";

const UNDO_STEPS = 200;
// A step may hold a copy of every item, so the largest designs get fewer steps, or the tab would run out of memory.
const UNDO_ITEMS = 2_000_000;
const JOIN_MS = 1000;

const blank = withPlanes({ name: "", planes: [] }, []);

export const state = {
  design: blank,
  committed: blank,
  activeId: blank.planes[0].id,
  selection: /** @type {ReadonlySet<number>} */ (new Set()),
  hidden: /** @type {ReadonlySet<number>} planes that are not drawn; they are still part of the design */ (new Set()),
  /** The key frame that is edited, from 0. One past the design's last comes to be when a spot is moved in it. */
  keyFrame: 0,
  playhead: /** @type {number | null} in key frames, while the move plays */ (null),
  tool: /** @type {"select" | "spot" | "disc" | "dark" | "pan"} */ ("select"),
  /** The diameter of new discs, once the person has given one. */
  disc_um: 0,
  backdrop: /** @type {Backdrop | null} */ (null),
  snap: true,
  grid_um: 10,
  cursor: /** @type {Point} where the keyboard adds things */ ({ x_um: 100, y_um: 100 }),
  marquee: /** @type {Box | null} */ (null),
  /** The middle of the 2D view, and its pixels per µm. */
  view: { x_um: 0, y_um: 0, zoom: 0.2 },
  /** Raised to make both views show the whole design. */
  framing: 0,
  rigId: 0,
  limits: /** @type {Outline | null} */ (null),
  showLimits: true,
  /** The power for each µm² of white that suits a new picture. Until a rig has checked the design, it is that
   * of the reference bench beside spots of power 1. */
  white_per_um2: 0.0128,
  solver: { method: "network", seed: 0, frames: 1 },
  /** Whether a run would use other weights than those that come with the lab. */
  ownWeights: false,
  /** The numbers of the spots that a move fades out. */
  emptyTraps: /** @type {number[]} */ ([]),
  /** The reason, for each item that the rig cannot make or measure. */
  marks: /** @type {ReadonlyMap<number, string>} */ (new Map()),
  message: { text: "", tone: "" },
};

/** @typedef {typeof state} State */
/** @typedef {Pick<State, "design" | "activeId" | "selection" | "keyFrame">} Step */

/** @type {Step[]} */
const past = [];
/** @type {Step[]} */
const future = [];
/** @type {Step | null} */
let beforeShow = null;
let lastEdit = { kind: "", at: 0 };

/** @type {{keys: (keyof State)[], seen: unknown[], draw: () => void}[]} */
const watchers = [];
let frame = 0;

/** Tells of each change of `committed` at once, even in a tab that draws no frames. */
export const commits = new EventTarget();

function drawFrame() {
  frame = 0;
  for (const watcher of watchers) {
    const now = watcher.keys.map((key) => state[key]);
    if (now.every((value, index) => value === watcher.seen[index])) continue;
    watcher.seen = now;
    watcher.draw();
  }
}

/** Calls `draw` in the next frame, and after that once in any frame in which one of the keys has changed.
 * @type {(keys: (keyof State)[], draw: () => void) => void} */
export function watch(keys, draw) {
  watchers.push({ keys, seen: [], draw });
  frame ||= requestAnimationFrame(drawFrame);
}

/** @param {Partial<State>} changes */
export function set(changes) {
  const { committed } = state;
  Object.assign(state, changes);
  const { planes } = state.design;
  if (!planes.some((plane) => plane.id === state.activeId)) state.activeId = planes[0].id;
  frame ||= requestAnimationFrame(drawFrame);
  if (state.committed !== committed) commits.dispatchEvent(new Event("commit"));
}

/** @type {(text: string, tone?: "" | "error") => void} */
export const say = (text, tone = "") => set({ message: { text, tone } });

/** @returns {Step} */
const step = () => ({
  design: state.design,
  activeId: state.activeId,
  selection: state.selection,
  keyFrame: state.keyFrame,
});

/** Shows a design until `commit` or `revert`. @type {(design: Design, changes?: Partial<State>) => void} */
export function show(design, changes = {}) {
  beforeShow ??= step();
  set({ ...changes, design });
}

export function revert() {
  if (beforeShow) set(beforeShow);
  beforeShow = null;
}

/**
 * Makes an edit that can be undone, unless the design could then not be saved.
 * @param {Design} design
 * @param {Partial<State>} [changes]
 * @param {string} [kind] edits of one kind in quick succession, such as nudges, are undone together
 */
export function commit(design, changes = {}, kind = "") {
  const fault = faultOf(design);
  if (fault || design === state.committed) {
    revert();
    if (fault) say(fault, "error");
    return;
  }
  if (!kind || kind !== lastEdit.kind || Date.now() - lastEdit.at > JOIN_MS) past.push(beforeShow ?? step());
  past.splice(0, past.length - Math.min(UNDO_STEPS, Math.ceil(UNDO_ITEMS / countOf(design))));
  future.length = 0;
  beforeShow = null;
  lastEdit = { kind, at: Date.now() };
  set({ ...changes, design, committed: design });
}

/** @type {(from: Step[], to: Step[]) => void} */
function travel(from, to) {
  revert();
  const next = from.pop();
  if (!next) return;
  to.push(step());
  lastEdit = { kind: "", at: 0 };
  set({ ...next, committed: next.design });
}

/** @type {(step: Step, design: Design) => Step} */
function stepIn({ design: old, activeId, selection, keyFrame }, design) {
  const kept = design.planes.some((plane) => plane.id === activeId);
  const inItsPlace = design.planes[old.planes.findIndex((plane) => plane.id === activeId)];
  return {
    design,
    keyFrame,
    activeId: kept ? activeId : (inItsPlace?.id ?? 0),
    selection: idsOf(itemsOf(design).filter((item) => selection.has(item.id))),
  };
}

/**
 * Takes on a newer state that was made elsewhere. It is no step of Undo, and no step takes any of it back.
 * @param {Design} theirs with the ids of the present design wherever the two agree
 */
export function rebase(theirs) {
  revert();
  const carried = rebaser(state.committed, theirs);
  for (const steps of [past, future]) {
    const all = steps.map((each) => stepIn(each, carried(each.design)));
    const useful = all.filter((each, index) => !alike(each.design, all[index + 1]?.design ?? theirs));
    steps.splice(0, steps.length, ...useful);
  }
  lastEdit = { kind: "", at: 0 };
  set({ ...stepIn(step(), theirs), committed: theirs });
}

/** Begins with a design, and nothing to undo. @param {Design} design */
export function restart(design) {
  past.length = future.length = 0;
  rebase(design);
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

export const activeIndex = () => state.design.planes.findIndex((plane) => plane.id === state.activeId);
export const activePlane = () => state.design.planes[activeIndex()];
export const visiblePlanes = () => state.design.planes.filter((plane) => !state.hidden.has(plane.id));

export const selectedItems = () =>
  state.design.planes.flatMap((plane) => plane.items.filter((item) => state.selection.has(item.id)));

/** A plane's items where the views show them. @param {Plane} plane */
export function posesOf({ items }) {
  const time = state.playhead ?? state.keyFrame;
  return time ? items.map((item) => poseOf(item, time)) : items;
}

export const selectedPoses = () =>
  state.design.planes.flatMap((plane) => posesOf(plane).filter((item) => state.selection.has(item.id)));

/** Half the width, height and depth of the space in which things are put by default. @returns {number[]} */
export const room = () => state.limits?.room_um ?? [1100, 1000, 20_000];

export const frameAll = () => set({ framing: state.framing + 1 });
