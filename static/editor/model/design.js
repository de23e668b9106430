/**
 * A design as the editor holds it: the target file with an id on every plane and item, planes in order of
 * depth. It is never changed in place, so undo keeps old values and views compare by identity.
 *
 * @import * as Api from "../../site/openapi.js"
 * @typedef {Api.SentTarget} Target
 * @typedef {{x_um: number, y_um: number}} Point
 * @typedef {Point & {id: number, kind: "spot", power: number, charge: number, phase_rad?: number | null,
 *   moves?: number[][], dz_um?: number}} Spot moves.js explains the last two
 * @typedef {Api.Disc & {id: number, kind: "disc"}} Disc
 * @typedef {Omit<Api.Picture, "phase_png"> & {id: number, kind: "picture", phase_png?: string | null}} Picture
 * @typedef {Api.Plane["shapes"][number] & {id: number}} Shape
 * @typedef {Api.DarkRegion & {id: number, kind: "dark"}} Dark
 * @typedef {Spot | Disc | Picture | Shape | Dark} Item
 * @typedef {{id: number, z_um: number, items: Item[]}} Plane
 * @typedef {{name: string, planes: Plane[], two_photon?: boolean}} Design
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box in µm, y down
 */

import { KINDS, MAX_UM, pngSize, tidy } from "./kinds.js";

// The limits of the target file.
export const MAX_SPOTS = 100_000;
export const MAX_DISCS = 5000;
export const MAX_AREAS = 1000;
export const MAX_KEY_FRAMES = 100;
export const MAX_PICTURE_SIDE = 1024;
export const MAX_PICTURE_PIXELS = 64 * MAX_PICTURE_SIDE ** 2;

let lastId = 0;

export const newId = () => ++lastId;

/** @type {(x_um: number, y_um: number, power?: number) => Spot} */
export const spotAt = (x_um, y_um, power = 1) => ({
  id: newId(),
  kind: "spot",
  x_um: tidy(x_um),
  y_um: tidy(y_um),
  power,
  charge: 0,
});

/** @type {(point: Point, diameter_um: number, power?: number) => Disc} */
export const discAt = ({ x_um, y_um }, diameter_um, power = 1) => ({
  id: newId(),
  kind: "disc",
  x_um,
  y_um,
  diameter_um,
  power,
});

/** @type {(z_um: number, items?: Item[]) => Plane} */
export const planeAt = (z_um, items = []) => ({ id: newId(), z_um, items });

/** @type {(design: Design, planes: Plane[]) => Design} */
export const withPlanes = (design, planes) => ({
  ...design,
  planes: planes.length ? planes.toSorted((a, b) => a.z_um - b.z_um) : [planeAt(0)],
});

/** @param {Plane} plane */
export const spotsOf = (plane) => plane.items.filter((item) => item.kind === "spot");

/** The items that one list of the target file holds. @type {(plane: Plane, list: string) => Item[]} */
export const listOf = (plane, list) => plane.items.filter((item) => KINDS[item.kind].list === list);

/** @param {Design} design */
export const itemsOf = (design) => design.planes.flatMap((plane) => plane.items);

/** @param {Design} design */
export const countOf = (design) => design.planes.reduce((count, plane) => count + plane.items.length, 0);

/** @type {(items: Item[]) => number} */
const mostMoves = (items) =>
  items.reduce((most, item) => Math.max(most, (item.kind === "spot" && item.moves?.length) || 0), 0);

/** @param {Design} design */
export const keyFrameCount = (design) =>
  1 + design.planes.reduce((most, { items }) => Math.max(most, mostMoves(items)), 0);

/** Finer than `tidy`, so that a depth comes back as it was after a plane's has been taken off. @param {number} um */
const exact = (um) => Math.round(um * 1e6) / 1e6 + 0;

/** @type {(moves: number[][], by_um: number) => number[][]} */
const deeper = (moves, by_um) => moves.map(([x, y, z]) => [x, y, z ? exact(z + by_um) : by_um + 0]);

/** @param {Target} target as the server or `toTarget` writes it */
export function fromTarget({ name = "", planes, two_photon }) {
  /** @type {(values: any[] | undefined, kind?: Item["kind"]) => any[]} */
  const items = (values = [], kind) => values.map((value) => ({ id: newId(), kind, ...value }));
  const filled = planes.map(({ z_um, spots, discs, pictures, shapes, dark }) => {
    const areas = [...items(pictures, "picture"), ...items(shapes), ...items(dark, "dark"), ...items(discs, "disc")];
    const own = items(spots, "spot").map((spot) => (spot.moves ? { ...spot, moves: deeper(spot.moves, -z_um) } : spot));
    return planeAt(z_um, areas.concat(own));
  });
  return withPlanes({ name, planes: [], two_photon }, filled);
}

/** An item as the target file has it in a plane at this depth, always in one order. @type {(item: Item, z_um: number) => any} */
export function fieldsOf(item, z_um) {
  const { list, fields } = KINDS[item.kind];
  /** @type {Record<string, unknown>} */
  const values = { x_um: item.x_um, y_um: item.y_um };
  for (const { key, read } of fields) {
    const value = Reflect.get(item, key) ?? null;
    if (!read && value !== null) values[key] = value;
  }
  if (list === "shapes") values.kind = item.kind;
  if (item.kind === "picture") values.png = item.png;
  if (item.kind === "picture" && item.phase_png) values.phase_png = item.phase_png;
  if (item.kind === "spot" && item.moves?.length) values.moves = deeper(item.moves, z_um);
  return values;
}

/** @param {Item} item */
function needsVersion2(item) {
  if (item.kind === "spot") return typeof item.phase_rad === "number" || Boolean(item.moves?.length);
  return item.kind === "picture" ? Boolean(item.phase_png) : item.kind !== "dark";
}

/** What version 1 of the file lacks is left out where it is not used. @type {(design: Design) => Target} */
export function toTarget({ name, planes, two_photon }) {
  return {
    version: two_photon || planes.some((plane) => plane.items.some(needsVersion2)) ? 2 : 1,
    name,
    planes: planes.map((plane) => {
      /** @type {Record<string, any[]>} */
      const lists = { spots: [], pictures: [], dark: [] };
      for (const item of plane.items) (lists[KINDS[item.kind].list] ??= []).push(fieldsOf(item, plane.z_um));
      return { z_um: plane.z_um, ...lists };
    }),
    ...(two_photon && { two_photon }),
  };
}

/** @type {(a: Target, b: Target) => boolean} */
export const sameTarget = (a, b) => JSON.stringify(toTarget(fromTarget(a))) === JSON.stringify(toTarget(fromTarget(b)));

/** Width and height in µm. @param {Item} item */
export const sizeOf = (item) => KINDS[item.kind].size(item);

/** @type {(items: Item[]) => Box} */
export function boundsOf(items) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const item of items) {
    const [width, height] = sizeOf(item);
    box.left = Math.min(box.left, item.x_um - width / 2);
    box.right = Math.max(box.right, item.x_um + width / 2);
    box.top = Math.min(box.top, item.y_um - height / 2);
    box.bottom = Math.max(box.bottom, item.y_um + height / 2);
  }
  return box;
}

/** @type {(box: Box) => Point} */
export const centreOf = (box) => ({ x_um: (box.left + box.right) / 2, y_um: (box.top + box.bottom) / 2 });

/** @type {(a: Point, b: Point) => Box} */
export const boxBetween = (a, b) => ({
  left: Math.min(a.x_um, b.x_um),
  right: Math.max(a.x_um, b.x_um),
  top: Math.min(a.y_um, b.y_um),
  bottom: Math.max(a.y_um, b.y_um),
});

/** @type {(box: Box, point: Point) => boolean} */
export const contains = (box, { x_um, y_um }) =>
  box.left <= x_um && x_um <= box.right && box.top <= y_um && y_um <= box.bottom;

/** Why a design could not be saved as a target file, or "" if it can. @param {Design} design */
export function faultOf(design) {
  const items = itemsOf(design);
  const [spots, discs] = ["spot", "disc"].map((kind) => items.filter((item) => item.kind === kind).length);
  const sizes = items.filter((item) => item.kind === "picture").map(({ png }) => pngSize(png));
  const keyFrames = 1 + mostMoves(items);
  /** @type {[number, number, string][]} */
  const limits = [
    [spots, MAX_SPOTS, "spots, and no more"],
    [discs, MAX_DISCS, "discs"],
    [items.length - spots - discs, MAX_AREAS, "pictures, shapes and dark regions"],
    [sizes.reduce((sum, [columns, rows]) => sum + columns * rows, 0), MAX_PICTURE_PIXELS, "pixels in all its pictures"],
    [keyFrames, MAX_KEY_FRAMES, "key frames"],
    [spots * keyFrames, MAX_SPOTS, "spots in all its key frames together"],
  ];
  const passed = limits.find(([count, most]) => count > most);
  if (passed) return `A design may have at most ${passed[1].toLocaleString("en")} ${passed[2]}.`;
  const near = (/** @type {number} */ um) => Math.abs(um) <= MAX_UM;
  const placed = design.planes.every(({ z_um, items: own }) =>
    own.every((item) => {
      const moves = (item.kind === "spot" && item.moves) || [];
      return near(item.x_um) && near(item.y_um) && deeper(moves, z_um).flat().every(near);
    }),
  );
  return placed && design.planes.every((plane) => near(plane.z_um)) ? "" : "Nothing may lie more than 10 m out.";
}
