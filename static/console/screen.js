/** Draws live frames, with their histogram, scale bar and readings. */

import { find } from "../site/dom.js";
import { roundDown } from "../site/rounding.js";

/**
 * @typedef {object} Facts
 * @property {import("./zoom.js").Crop} window
 * @property {number[]} histogram
 * @property {number} peak
 * @property {number} z_um
 * @property {number} exposure_ms
 * @property {string} shows
 */

const view = find("#view", HTMLCanvasElement);
const histogram = find("#histogram", HTMLCanvasElement);
const gain = find("#gain", HTMLSelectElement);
const STALE_MS = 2000;

/** @type {number[]} */
let drawnAt = [];
let staleTimer = 0;
let stops = 0;

find(".screen").style.setProperty("--aspect", String(view.width / view.height));

/** @param {HTMLCanvasElement} canvas */
function pen(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {Facts} facts @param {Blob} jpeg @param {number} pixelUm */
export async function draw(facts, jpeg, pixelUm) {
  const stopsBefore = stops;
  const picture = await createImageBitmap(jpeg);
  if (stops !== stopsBefore) return picture.close();
  if (view.width !== picture.width || view.height !== picture.height) {
    Object.assign(view, { width: picture.width, height: picture.height });
  }
  const context = pen(view);
  context.filter = gain.value === "1" ? "none" : `brightness(${gain.value})`;
  find(".ramp").style.background = `linear-gradient(90deg, #000, #fff ${100 / Number(gain.value)}%)`;
  context.drawImage(picture, 0, 0);
  picture.close();
  view.dataset.frames = String(Number(view.dataset.frames ?? 0) + 1);
  drawHistogram(facts.histogram);
  drawScale(facts.window.width * pixelUm);
  showReadings(facts);
  find("#idle").hidden = true;
  clearTimeout(staleTimer);
  // An old frame must never pass for the bench as it is now.
  staleTimer = window.setTimeout(showIdle, STALE_MS + facts.exposure_ms);
}

/** Take the last frame and all its readings off the screen. */
export function showIdle() {
  stops += 1;
  drawnAt = [];
  find("#idle").hidden = false;
  find("#scale").hidden = true;
  for (const canvas of [view, histogram]) pen(canvas).clearRect(0, 0, canvas.width, canvas.height);
  for (const reading of document.querySelectorAll(".readings dd")) reading.textContent = "–";
}

/** @param {number[]} counts */
function drawHistogram(counts) {
  const context = pen(histogram);
  const { width, height } = histogram;
  const tallest = Math.log1p(Math.max(...counts, 1));
  const bar = width / counts.length;
  context.clearRect(0, 0, width, height);
  counts.forEach((count, bin) => {
    context.fillStyle = bin === counts.length - 1 ? "#ff9288" : "#4ade9b";
    context.fillRect(bin * bar, height, bar - 1, (-height * Math.log1p(count)) / tallest);
  });
}

/** @param {number} fieldUm */
function drawScale(fieldUm) {
  const lengthUm = roundDown(fieldUm / 4);
  const bar = find("#scale");
  Object.assign(bar, { hidden: false, textContent: `${lengthUm} µm` });
  bar.style.width = `${(100 * lengthUm) / fieldUm}%`;
}

/** @param {Facts} facts */
function showReadings({ peak, z_um, exposure_ms, shows }) {
  const now = performance.now();
  drawnAt = [...drawnAt.filter((then) => now - then < STALE_MS), now];
  const spanS = (now - (drawnAt[0] ?? now)) / 1000;
  find("#rate").textContent = spanS ? ((drawnAt.length - 1) / spanS).toFixed(0) : "–";
  find("#shows").textContent = shows;
  find("#peak").textContent = peak >= 1 ? "Saturated" : `${(100 * peak).toFixed(0)}% of full scale`;
  find("#exposure-read").textContent = `${Number(exposure_ms.toPrecision(3))} ms`;
  find("#stage-read").textContent = `${z_um.toFixed(1)} µm`;
}
