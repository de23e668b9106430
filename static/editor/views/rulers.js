/** The 2D view's grid and rulers. */

import { roundDown } from "../../site/rounding.js";
import { number } from "../format.js";
import { state } from "../model/store.js";
import { COLOURS } from "./palette.js";
import { RULER_PX, pixelX, pixelY, pointAt, size } from "./viewport.js";

const LABEL_PX = 130;
const LEAST_CELL_PX = 9;

/** @type {(step: number, from: number, to: number) => number[]} */
function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step + 0);
}

/** The multiples of a step that are in view, in x and in y. @param {number} step_um */
function inView(step_um) {
  const [from, to] = [pointAt(RULER_PX, RULER_PX), pointAt(size.width, size.height)];
  return [multiples(step_um, from.x_um, to.x_um), multiples(step_um, from.y_um, to.y_um)];
}

const labelStep = () => roundDown(LABEL_PX / state.view.zoom);

/** @type {(pen: CanvasRenderingContext2D, step_um: number, colour: string) => void} */
function drawLines(pen, step_um, colour) {
  const [xs, ys] = inView(step_um);
  pen.fillStyle = colour;
  for (const x_um of xs) pen.fillRect(Math.floor(pixelX(x_um)), 0, 1, size.height);
  for (const y_um of ys) pen.fillRect(0, Math.floor(pixelY(y_um)), size.width, 1);
}

/** The fine lines are the snapping grid, or every tenth line of it when zoomed out.
 * @param {CanvasRenderingContext2D} pen */
export function drawGrid(pen) {
  let step_um = state.grid_um;
  while (step_um * state.view.zoom < LEAST_CELL_PX) step_um *= 10;
  drawLines(pen, step_um, COLOURS.grid);
  drawLines(pen, labelStep(), COLOURS.gridMajor);
}

/** @param {CanvasRenderingContext2D} pen */
export function drawRulers(pen) {
  pen.fillStyle = COLOURS.ruler;
  pen.fillRect(0, 0, size.width, RULER_PX);
  pen.fillRect(0, 0, RULER_PX, size.height);
  pen.fillStyle = COLOURS.label;
  pen.font = "10px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.fillText("µm", RULER_PX / 2, 12);
  const [xs, ys] = inView(labelStep());
  for (const x_um of xs) {
    pen.fillRect(Math.floor(pixelX(x_um)), RULER_PX - 5, 1, 5);
    if (pixelX(x_um) > 2 * RULER_PX) pen.fillText(number(x_um), pixelX(x_um), 11);
  }
  pen.save();
  pen.rotate(-Math.PI / 2);
  for (const y_um of ys) {
    pen.fillRect(-Math.floor(pixelY(y_um)) - 1, RULER_PX - 5, 1, 5);
    if (pixelY(y_um) > 2 * RULER_PX) pen.fillText(number(y_um), -pixelY(y_um), 11);
  }
  pen.restore();
}
