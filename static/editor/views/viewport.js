/** Where the 2D view looks: from µm to its pixels and back. */

/** @import { Box, Point } from "../model/design.js" */

import { find } from "../../site/dom.js";
import { boundsOf, centreOf, itemsOf, spotAt } from "../model/design.js";
import { isMoving, pathOf } from "../model/moves.js";
import { room, set, state } from "../model/store.js";

export const RULER_PX = 20;
const ZOOMS = { least: 1e-4, most: 200 };

export const canvas = find("#flat", HTMLCanvasElement);
export const size = { width: canvas.clientWidth, height: canvas.clientHeight };

export const pixelX = (/** @type {number} */ x_um) => (x_um - state.view.x_um) * state.view.zoom + size.width / 2;
export const pixelY = (/** @type {number} */ y_um) => (y_um - state.view.y_um) * state.view.zoom + size.height / 2;

/** Left, top, width and height in pixels. @type {(box: Box) => [number, number, number, number]} */
export const pixelRect = ({ left, top, right, bottom }) => [
  pixelX(left),
  pixelY(top),
  (right - left) * state.view.zoom,
  (bottom - top) * state.view.zoom,
];

/** @type {(x: number, y: number) => Point} */
export const pointAt = (x, y) => ({
  x_um: state.view.x_um + (x - size.width / 2) / state.view.zoom,
  y_um: state.view.y_um + (y - size.height / 2) / state.view.zoom,
});

/** @param {number} zoom */
const allowed = (zoom) => Math.min(Math.max(zoom, ZOOMS.least), ZOOMS.most);

/** Zooms with one point held still. @type {(factor: number, about?: Point) => void} */
export function zoomBy(factor, about = state.view) {
  const { x_um, y_um, zoom: before } = state.view;
  const zoom = allowed(before * factor);
  const kept = before / zoom;
  set({ view: { x_um: about.x_um + (x_um - about.x_um) * kept, y_um: about.y_um + (y_um - about.y_um) * kept, zoom } });
}

/** @type {(dx: number, dy: number) => void} */
export function panBy(dx, dy) {
  const { x_um, y_um, zoom } = state.view;
  set({ view: { x_um: x_um - dx / zoom, y_um: y_um - dy / zoom, zoom } });
}

/** Brings a point into view if it is not. @param {Point} point */
export function reveal({ x_um, y_um }) {
  const [x, y] = [pixelX(x_um), pixelY(y_um)];
  if (x < RULER_PX || y < RULER_PX || x > size.width || y > size.height) set({ view: { ...state.view, x_um, y_um } });
}

/** @type {(backdrop: import("../../site/openapi.js").Backdrop) => Box} */
export function backdropBox({ x_um, y_um, columns, rows, pixel_um }) {
  const [across, down] = [(columns * pixel_um) / 2, (rows * pixel_um) / 2];
  return { left: x_um - across, right: x_um + across, top: y_um - down, bottom: y_um + down };
}

/** What both views frame: the design with its moves and its backdrop, or the rig's room while there is too little to go by. @returns {Box} */
export function wholeBox() {
  const items = itemsOf(state.design);
  const places = items.filter(isMoving).flatMap(pathOf);
  if (state.backdrop) {
    const { left, top, right, bottom } = backdropBox(state.backdrop);
    places.push([left, top], [right, bottom]);
  }
  const box = boundsOf(items.concat(places.map(([x_um, y_um]) => spotAt(x_um, y_um))));
  if (box.right > box.left || box.bottom > box.top) return box;
  const [x_um, y_um] = room();
  return {
    left: Math.min(box.left, -x_um),
    right: Math.max(box.right, x_um),
    top: Math.min(box.top, -y_um),
    bottom: Math.max(box.bottom, y_um),
  };
}

/** The box that was last fitted, and the view that showed it. @type {{box: Box, view: typeof state.view} | undefined} */
let fitted;

export function fit(box = wholeBox()) {
  const zoom = 0.7 * Math.min(size.width / (box.right - box.left), size.height / (box.bottom - box.top));
  fitted = { box, view: { ...centreOf(box), zoom: allowed(zoom) } };
  set({ view: fitted.view });
}

/** A fitted design stays fitted when its panel is resized, until the person zooms or pans. */
export function resize() {
  Object.assign(size, { width: canvas.clientWidth, height: canvas.clientHeight });
  canvas.width = Math.round(size.width * devicePixelRatio);
  canvas.height = Math.round(size.height * devicePixelRatio);
  if (fitted?.view === state.view) fit(fitted.box);
}
