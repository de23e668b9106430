/** Asks the server what the chosen rig cannot make or measure, and marks it while the person draws. */

/** @import { Design, Item, Plane } from "../model/design.js" */

import { api } from "../../site/api.js";
import { element, find } from "../../site/dom.js";
import { activate } from "../actions.js";
import { counted, number, reason } from "../format.js";
import { countOf, itemsOf, listOf, spotsOf, toTarget } from "../model/design.js";
import { changed, idsOf, scaled } from "../model/edits.js";
import { poseOf, withLiftsScaled } from "../model/moves.js";
import { occupiedOf } from "../model/options.js";
import { withDepths } from "../model/planes.js";
import { commit, frameAll, say, set, state, watch } from "../model/store.js";
import { reveal } from "../views/viewport.js";
import { gapAfter, weightOf } from "./pace.js";

const MOST_LISTED = 20;
// Sending a larger design would cost a drag its frames, so that is checked when it is let go.
const MOST_WHILE_DRAGGING = 2000;

/** @type {{across: number, depth: number, planes: Plane[]} | null} */
let fit = null;
/** @type {Map<Item, {power: number}>} the power that would suit each item that is too faint or too bright */
let balance = new Map();
let busy = false;
/** The last answer's, which holds for the design once what was checked is committed. */
let white = { planes: /** @type {Plane[] | null} */ (null), white_per_um2: 0 };
let checked = { planes: /** @type {Plane[] | null} */ (null), limits: state.limits };

/** @type {(message: string, planeId: number | undefined, item: Item | undefined) => HTMLElement} */
function entry(message, planeId, item) {
  if (planeId === undefined) return element("li", {}, message);
  const button = element("button", { className: "quiet" }, message);
  button.addEventListener("click", () => {
    const plane = state.design.planes.find(({ id }) => id === planeId);
    if (plane) activate(plane, item ? [item] : []);
    if (item) reveal(poseOf(item, state.keyFrame));
  });
  return element("li", {}, button);
}

/** @type {(summary: string, tone: string, entries?: HTMLElement[]) => void} */
function list(summary, tone, entries = []) {
  Object.assign(find("#problem-count"), { textContent: summary, className: `badge ${tone}` });
  find("#problems").replaceChildren(...entries);
  find("[data-command=scale-to-fit]").hidden = !fit;
  find("[data-command=balance]").hidden = !balance.size;
}

function takeWhite() {
  if (white.planes === state.committed.planes) set({ white_per_um2: white.white_per_um2 });
}

/** @param {Design} design */
async function check(design) {
  const occupied = occupiedOf(state.emptyTraps, design);
  const answer = await api("POST", "drafts/check", { target: toTarget(design), rig: state.rigId, occupied });
  const spots = design.planes.map(spotsOf);
  const marks = new Map();
  const entries = [];
  for (const { plane, spot, part, power, message } of answer.problems) {
    const inPlane = design.planes[plane ?? -1];
    const item = part ? listOf(inPlane, `${part[0]}`)[Number(part[1])] : spots[plane ?? -1]?.[spot ?? -1];
    if (power) balance.set(item, { power });
    if (item && !marks.has(item.id)) marks.set(item.id, message);
    if (entries.length < MOST_LISTED) entries.push(entry(message, inPlane?.id, item));
  }
  const more = answer.errors + answer.warnings - entries.length;
  if (more) entries.push(element("li", { className: "muted" }, `And ${number(more)} more.`));
  if (marks.size || state.marks.size) set({ marks });
  white = { planes: design.planes, white_per_um2: answer.white_per_um2 };
  takeWhite();
  fit = answer.fit && { across: answer.fit[0], depth: answer.fit[1], planes: design.planes };
  const fine = "The rig can make this design, and its camera can measure all of it.";
  const empty = "As you draw, anything that the rig cannot make or measure is listed here.";
  if (!countOf(design)) list("Nothing to check", "", [element("li", { className: "muted" }, empty)]);
  else if (answer.errors) list(counted(answer.errors, "problem"), "error", entries);
  else if (answer.warnings) list(counted(answer.warnings, "warning"), "warning", entries);
  else list("Fits the rig", "success", [element("li", { className: "muted" }, fine)]);
}

/** One call at a time, always for the newest design. */
async function checkNewest() {
  if (busy || !state.limits) return;
  const dragging = state.design !== state.committed && !document.querySelector("dialog[open]");
  const design = dragging && weightOf(state.design) > MOST_WHILE_DRAGGING ? state.committed : state.design;
  if (design.planes === checked.planes && state.limits === checked.limits) return;
  busy = true;
  checked = { planes: design.planes, limits: state.limits };
  [fit, balance] = [null, new Map()];
  await check(design).catch((error) => list("Not checked", "warning", [element("li", {}, reason(error))]));
  await new Promise((resume) => setTimeout(resume, gapAfter(design)));
  busy = false;
  checkNewest();
}

export function scaleToFit() {
  const { design } = state;
  if (fit?.planes !== design.planes || !state.limits) return;
  const { across, depth } = fit;
  const [x_um, y_um, z_um] = state.limits.origin_um;
  const narrowed = scaled(design, idsOf(itemsOf(design)), { x_um, y_um }, [across, across]);
  commit(withDepths(withLiftsScaled(narrowed, depth), (plane) => z_um + (plane.z_um - z_um) * depth));
  frameAll();
  say(`Scaled to ${number(100 * across)}% across and ${number(100 * depth)}% in depth.`);
}

export function balancePictures() {
  const ids = idsOf([...balance.keys()]);
  commit(changed(state.design, ids, (item) => ({ ...item, ...balance.get(item) })));
  say(`Changed the power of ${counted(ids.size, "item")}.`);
}

export function startProblems() {
  watch(["design", "committed", "limits"], checkNewest);
  watch(["committed"], takeWhite);
  const checkAgain = () => {
    checked.planes = null;
    checkNewest();
  };
  watch(["emptyTraps"], checkAgain);
  addEventListener("online", checkAgain);
}
