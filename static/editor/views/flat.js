/** Draws the 2D view: the active plane, with the others ghosted behind it. */

/** @import { Item, Spot } from "../model/design.js" */
/** @import { Outline } from "../../site/openapi.js" */

import { boundsOf } from "../model/design.js";
import { isMoving, pathOf } from "../model/moves.js";
import { figureOf } from "../model/outlines.js";
import { activePlane, posesOf, set, state, visiblePlanes, watch } from "../model/store.js";
import { selectionFrame } from "./handles.js";
import { COLOURS } from "./palette.js";
import { backdropImage, imageOf } from "./pictures.js";
import { drawGrid, drawRulers } from "./rulers.js";
import { backdropBox, canvas, fit, pixelRect, pixelX, pixelY, resize, size } from "./viewport.js";

// Past this many, spots are squares, which cost a fraction of what dots do.
const MOST_DOTS = 1200;

const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));

/** @type {(x: number, y: number, radius: number) => void} */
function circle(x, y, radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * A dot's area tells its power, and a vortex is a ring.
 * @type {(spots: Spot[], colour: string, radius: number, brightest: number) => void}
 */
function drawSpots(spots, colour, radius, brightest) {
  pen.fillStyle = colour;
  pen.beginPath();
  for (const spot of spots) {
    const x = pixelX(spot.x_um);
    const y = pixelY(spot.y_um);
    if (x < -9 || y < -9 || x > size.width + 9 || y > size.height + 9) continue;
    if (radius < 2) {
      pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      continue;
    }
    const own = radius * Math.max(Math.sqrt(spot.power / brightest), 0.4);
    circle(x, y, own);
    if (spot.charge) pen.arc(x, y, own / 2, 2 * Math.PI, 0, true);
  }
  pen.fill();
}

/** @type {(item: Item, corners: number[][]) => void} */
function trace({ x_um, y_um }, corners) {
  corners.forEach(([x, y], index) => pen[index ? "lineTo" : "moveTo"](pixelX(x_um + x), pixelY(y_um + y)));
  pen.closePath();
}

/** A disc lets the cell behind it show. @type {(area: Item, colour: string, strength: number) => void} */
function drawArea(area, colour, strength) {
  const rect = pixelRect(boundsOf([area]));
  const [left, top, width, height] = rect;
  if (left > size.width || top > size.height || left + width < 0 || top + height < 0) return;
  const figure = area.kind === "disc" ? null : figureOf(area);
  pen.fillStyle = pen.strokeStyle = colour;
  pen.globalAlpha = strength;
  pen.beginPath();
  if (area.kind === "disc") circle(left + width / 2, top + height / 2, Math.max(width / 2, 2));
  else if (figure) for (const corners of [figure.rim, figure.hole ?? []]) trace(area, corners);
  else {
    const image = imageOf(area);
    Object.assign(pen, { globalCompositeOperation: "lighter", imageSmoothingEnabled: area.kind !== "picture" });
    if (image) pen.drawImage(image, ...rect);
    pen.globalCompositeOperation = "source-over";
    if (area.kind !== "picture" && colour === COLOURS.spot) pen.strokeStyle = COLOURS.ghost;
    pen.strokeRect(...rect);
  }
  pen.stroke();
  pen.globalAlpha = strength * (area.kind === "dark" ? 0.15 : 0.35);
  pen.fill("evenodd");
  pen.globalAlpha = 1;
}

/** @param {Item[]} items */
function drawPaths(items) {
  pen.strokeStyle = COLOURS.path;
  pen.beginPath();
  for (const path of items.filter(isMoving).map(pathOf)) {
    path.forEach(([x, y], index) => pen[index ? "lineTo" : "moveTo"](pixelX(x), pixelY(y)));
    if (items.length <= MOST_DOTS) for (const [x, y] of path) circle(pixelX(x), pixelY(y), 1.5);
  }
  pen.stroke();
}

function drawBackdrop() {
  const image = backdropImage();
  if (!state.backdrop || !image) return;
  Object.assign(pen, { globalAlpha: 0.7, imageSmoothingEnabled: true });
  pen.drawImage(image, ...pixelRect(backdropBox(state.backdrop)));
  pen.globalAlpha = 1;
}

/** @type {(items: Item[], active: boolean, radius: number, brightest: number) => void} */
function drawItems(items, active, radius, brightest) {
  /** @type {Record<string, Spot[]>} */
  const groups = { ghost: [], selectedGhost: [], spot: [], selected: [], problem: [] };
  for (const item of items) {
    const selected = state.selection.has(item.id);
    if (item.kind !== "spot") {
      const usual = state.marks.has(item.id) ? COLOURS.problem : item.kind === "dark" ? COLOURS.dark : COLOURS.spot;
      drawArea(item, selected ? COLOURS.selected : usual, active ? 1 : 0.2);
    } else if (selected) groups[active ? "selected" : "selectedGhost"].push(item);
    else groups[!active ? "ghost" : state.marks.has(item.id) ? "problem" : "spot"].push(item);
  }
  for (const [name, spots] of Object.entries(groups)) {
    drawSpots(spots, COLOURS[/** @type {keyof typeof COLOURS} */ (name)], radius, brightest);
  }
}

/** @type {(limits: Outline, z_um: number) => void} */
function drawLimits({ origin_um: [x_um, y_um], reach_um, camera_um, zero_order_um }, z_um) {
  pen.strokeStyle = COLOURS.camera;
  pen.strokeRect(...pixelRect(camera_um));
  const next = reach_um.findIndex((section) => section[2] >= z_um);
  if (next > 0) {
    const [near, far] = reach_um.slice(next - 1);
    const share = (z_um - near[2]) / (far[2] - near[2]);
    const [across, down] = [0, 1].map((axis) => near[axis] + share * (far[axis] - near[axis]));
    pen.strokeStyle = COLOURS.reach;
    pen.setLineDash([6, 4]);
    pen.strokeRect(...pixelRect({ left: x_um - across, right: x_um + across, top: y_um - down, bottom: y_um + down }));
    pen.setLineDash([]);
  }
  pen.strokeStyle = COLOURS.zero;
  pen.beginPath();
  circle(pixelX(x_um), pixelY(y_um), Math.max(zero_order_um * state.view.zoom, 2));
  pen.stroke();
}

/** A ring as well as a colour, so that a marked spot shows while it is selected. @param {Spot[]} spots */
function drawMarks(spots) {
  pen.strokeStyle = COLOURS.problem;
  pen.beginPath();
  for (const spot of spots.filter(({ id }) => state.marks.has(id)).slice(0, MOST_DOTS / 4)) {
    circle(pixelX(spot.x_um), pixelY(spot.y_um), 9);
  }
  pen.stroke();
}

function drawHandles() {
  pen.strokeStyle = COLOURS.label;
  pen.fillStyle = COLOURS.selected;
  if (state.marquee) pen.strokeRect(...pixelRect(state.marquee));
  const frame = selectionFrame();
  pen.beginPath();
  if (frame) {
    pen.strokeRect(...frame.rect);
    for (const { x, y } of frame.corners) pen.fillRect(x - 3, y - 3, 6, 6);
    if (frame.knob) {
      circle(frame.knob.x, frame.knob.y, 4);
      pen.moveTo(frame.knob.x, frame.knob.y + 4);
      pen.lineTo(frame.knob.x, frame.rect[1]);
    }
  }
  if (!state.selection.size && canvas.matches(":focus-visible")) {
    const [x, y] = [pixelX(state.cursor.x_um), pixelY(state.cursor.y_um)];
    pen.fillRect(x - 9, y - 0.5, 18, 1);
    pen.fillRect(x - 0.5, y - 9, 1, 18);
  }
  pen.stroke();
}

function draw() {
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.fillStyle = COLOURS.ground;
  pen.fillRect(0, 0, size.width, size.height);
  drawGrid(pen);
  drawBackdrop();
  const active = activePlane();
  if (state.limits && state.showLimits) drawLimits(state.limits, active.z_um);
  const others = visiblePlanes().flatMap((plane) => (plane === active ? [] : posesOf(plane)));
  const own = posesOf(active);
  const spots = own.filter((item) => item.kind === "spot");
  const brightest = (/** @type {Item[]} */ items) =>
    items.reduce((most, item) => (item.kind === "spot" ? Math.max(most, item.power) : most), 0);
  const scale = Math.max(brightest(others), brightest(spots));
  drawItems(others, false, others.length > MOST_DOTS ? 1 : 3, scale);
  if (!state.hidden.has(active.id)) {
    drawPaths(active.items);
    drawItems(own, true, spots.length > MOST_DOTS ? 1.25 : spots.length > 200 ? 3 : 5, scale);
    drawMarks(spots);
  }
  drawHandles();
  drawRulers(pen);
}

export function startFlatView() {
  new ResizeObserver(() => {
    resize();
    draw();
  }).observe(canvas);
  for (const type of ["focus", "blur"]) canvas.addEventListener(type, () => set({ cursor: { ...state.cursor } }));
  watch(["framing"], fit);
  watch(
    [
      "design",
      "activeId",
      "selection",
      "hidden",
      "tool",
      "grid_um",
      "cursor",
      "marquee",
      "view",
      "limits",
      "showLimits",
      "marks",
      "keyFrame",
      "playhead",
      "backdrop",
    ],
    draw,
  );
}
