/** The options of a run as the editor's form holds them, and as the API takes and gives them. */

/** @import { Design } from "./design.js" */

import { counted } from "../format.js";
import { spotsOf } from "./design.js";

/**
 * @typedef {object} Options an empty field is undefined, and leaves the choice to the procedure
 * @property {string} method
 * @property {string} [weights] the id or the SHA-256 of trained weights, or "" for those that come with the lab
 * @property {number} seed
 * @property {number} feedback
 * @property {boolean} scan
 * @property {number} [frames] holograms to show in turn
 * @property {number} [averages]
 * @property {number} [exposure_ms]
 * @property {number} [spot]
 * @property {number} [range_um]
 * @property {number} [steps]
 * @property {number} [dwell_ms] of each frame of a move
 * @property {number[]} [empty] the numbers of the spots that a move fades out
 */

/** @type {Options} */
export const DEFAULTS = { method: "network", seed: 0, feedback: 0, scan: false };

const WEIGHTS_FILE = "weights.safetensors";

/** @param {string} weights */
export const isHash = (weights) => weights.length === 64;

/** @param {Pick<Options, "method" | "seed" | "weights">} options */
const solverOf = ({ method, seed, weights = "" }) => ({
  method,
  seed,
  weights: isHash(weights) ? weights : Number(weights) || undefined,
});

/** For a design in which nothing moves. @param {Options} options */
export const requestOf = ({ feedback, frames, averages, exposure_ms, scan, spot, range_um, steps, ...solver }) => ({
  ...solverOf(solver),
  feedback,
  frames: frames === 1 ? undefined : frames,
  averages,
  exposure_ms,
  scan: scan ? /** @type {Record<string, number>} */ ({ spot, range_um, steps }) : null,
});

/** Whether each spot is kept in a move, or undefined if all are. @type {(empty: number[], design: Design) => boolean[] | undefined} */
export function occupiedOf(empty, design) {
  if (!empty.length) return undefined;
  const spots = design.planes.flatMap(spotsOf).length;
  const missing = empty.find((number) => !Number.isInteger(number) || number < 1 || number > spots);
  if (missing !== undefined) {
    throw new Error(`“Empty traps” under Options names spot ${missing}, but the design has ${counted(spots, "spot")}.`);
  }
  const gone = new Set(empty);
  return Array.from({ length: spots }, (_, index) => !gone.has(index + 1));
}

/** For a design with key frames. @param {Options} options @param {Design} design */
export const moveRequestOf = ({ dwell_ms, exposure_ms, empty = [], ...solver }, design) => ({
  ...solverOf(solver),
  procedure: "move",
  parameters: { dwell_ms, exposure_ms, occupied: occupiedOf(empty, design) },
});

/**
 * The options that would repeat a run.
 * @param {import("../../site/openapi.js").RunOut} run
 * @returns {Options}
 */
export function optionsOf({ method, seed, procedure, parameters, files = [] }) {
  const given = Object.fromEntries(Object.entries(parameters).filter(([, value]) => value !== null));
  const { rounds, average, occupied = [], ...others } = given;
  const empty = /** @type {boolean[]} */ (occupied).flatMap((held, index) => (held ? [] : index + 1));
  // One frame is what a run without feedback takes unasked. As a choice it would hold for feedback too.
  const averages = average === 1 && !rounds ? undefined : average;
  // A replay names all that made its hologram, such as "wgs+lbfgs". The first is what was asked for.
  const [asked] = method.split("+");
  const weights = files.find(({ name }) => name === WEIGHTS_FILE)?.sha256;
  const [feedback, scan] = [rounds ?? 0, procedure === "scan"];
  return { ...others, method: asked, weights, seed, feedback, scan, averages, empty };
}

/** What differs from the defaults, in a few words. @param {Options} options */
export const summaryOf = ({
  method,
  weights,
  seed,
  feedback,
  scan,
  frames = 1,
  averages,
  exposure_ms,
  dwell_ms,
  empty,
}) =>
  [
    method !== DEFAULTS.method && method,
    weights && "own weights",
    seed && `seed ${seed}`,
    feedback && `${counted(feedback, "round")} of feedback`,
    scan && "z scan",
    frames > 1 && `${frames} holograms`,
    averages && `mean of ${counted(averages, "frame")}`,
    exposure_ms && `${exposure_ms} ms`,
    dwell_ms && `${dwell_ms} ms per frame`,
    empty?.length && counted(empty.length, "empty trap"),
  ]
    .filter(Boolean)
    .join(", ");
