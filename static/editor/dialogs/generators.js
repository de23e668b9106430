/** What each generator asks for, and what it makes of the answers. Default lengths follow the rig's room. */

/** @import { Points } from "../model/patterns.js" */
/**
 * @typedef {import("../forms.js").Bounds & {name: string, label: string, value: number}} Field
 * @typedef {{title: string, fields: () => Field[], make: (values: Record<string, number>) => Points}} Generator
 */

import { roundDown } from "../../site/rounding.js";
import { MAX_SPOTS } from "../model/design.js";
import { MAX_UM } from "../model/kinds.js";
import { cloud, helix, hexagonal, line, ring, square, stacked } from "../model/patterns.js";
import { room } from "../model/store.js";

/** @type {(name: string, label: string, value: number, max?: number, min?: number) => Field} */
const whole = (name, label, value, max = MAX_SPOTS, min = 1) => ({ name, label, value, min, max, whole: true });

/** @type {(name: string, label: string, value: number, min?: number, max?: number) => Field} */
export const real = (name, label, value, min = -MAX_UM, max = MAX_UM) => ({ name, label, value, min, max });

/** A round share of half the room's narrower side. @param {number} share */
export const across = (share) => roundDown(share * Math.min(room()[0], room()[1]), [8, 5, 4, 2.5, 2, 1]);

/** @type {(name: string, label: string, share: number) => Field} */
export const length = (name, label, share) => real(name, `${label} (µm)`, across(share), 0.001);

export const depthField = () =>
  real("depth_mm", "Total depth (mm)", roundDown(room()[2] / 500, [8, 5, 4, 3, 2, 1]), 0, 1000);

/** @type {(count: number) => void} */
function refuseTooMany(count) {
  if (count <= MAX_SPOTS) return;
  throw new Error(
    `That is ${count.toLocaleString("en")} spots. A design may have at most ${MAX_SPOTS.toLocaleString("en")}.`,
  );
}

/** @type {(title: string, pattern: typeof square) => Generator} */
const lattice = (title, pattern) => ({
  title,
  fields: () => [
    whole("columns", "Columns", 5),
    whole("rows", "Rows", 5),
    length("pitch", "Pitch", 0.25),
    whole("planes", "Planes", 1, 1000),
    depthField(),
  ],
  make({ columns, rows, pitch, planes, depth_mm }) {
    refuseTooMany(columns * rows * planes);
    return stacked(pattern(columns, rows, pitch), planes, depth_mm * 1000);
  },
});

/** @type {Record<string, Generator>} */
export const GENERATORS = {
  square: lattice("Square lattice", square),
  hexagonal: lattice("Hexagonal lattice", hexagonal),
  ring: {
    title: "Ring",
    fields: () => [whole("count", "Spots", 16), length("radius", "Radius", 0.7)],
    make: ({ count, radius }) => ring(count, radius),
  },
  line: {
    title: "Line",
    fields: () => [whole("count", "Spots", 10), length("span", "Length", 1.4), real("degrees", "Angle (°)", 0)],
    make: ({ count, span, degrees }) => line(count, span, degrees),
  },
  helix: {
    title: "Helix",
    fields: () => [
      whole("count", "Spots", 16),
      length("radius", "Radius", 0.7),
      real("turns", "Turns", 2),
      depthField(),
    ],
    make: ({ count, radius, turns, depth_mm }) => helix(count, radius, turns, depth_mm * 1000),
  },
  cloud: {
    title: "Random cloud",
    fields: () => [
      whole("count", "Spots", 100),
      whole("seed", "Seed", 0, 2 ** 31 - 1, 0),
      length("width", "Width", 1.6),
      length("height", "Height", 1.6),
      whole("planes", "Planes", 5),
      depthField(),
    ],
    make: ({ count, width, height, planes, depth_mm, seed }) =>
      cloud(count, width, height, planes, depth_mm * 1000, seed),
  },
};
