/** Plays the film of a sequence, beside each trap's power over time. */

import { length, number } from "../report/format.js";
import { asText, plot, whenNear } from "../site/charts.js";
import { element, find, pageData } from "../site/dom.js";
import { roundDown } from "../site/rounding.js";

/**
 * @typedef {object} Film
 * @property {number} columns
 * @property {[number, number]} tile_px
 * @property {number} width_um
 * @property {[number, number, number]} [zero_order_px]
 * @property {number[]} time_ms
 * @property {number[]} frames
 * @property {Record<string, (number | null)[]>} traps
 */

const PICTURE_MS = 50;
const MOST_NAMED = 8;

/** @type {Film} */
const film = pageData("film-data");
const canvas = /** @type {HTMLCanvasElement} */ (find("#film canvas"));
const slider = /** @type {HTMLInputElement} */ (find("#film input"));
const button = find("#film button");
const sheet = element("img", { src: canvas.dataset.sheet });
const [width, height] = film.tile_px;
const last = film.time_ms.length - 1;
let timer = 0;

/** @param {number} index */
function show(index) {
  const [left, top] = [(index % film.columns) * width, Math.floor(index / film.columns) * height];
  if (sheet.naturalWidth) canvas.getContext("2d")?.drawImage(sheet, left, top, width, height, 0, 0, width, height);
  const words = `Frame ${film.frames[index]}, at ${number(film.time_ms[index], 4)} ms`;
  Object.assign(slider, { valueAsNumber: index, ariaValueText: words });
  find("#film-moment").textContent = words;
}

function pause() {
  clearInterval(timer);
  timer = 0;
  button.textContent = "Play";
}

function play() {
  if (slider.valueAsNumber === last) show(0);
  timer = setInterval(() => (slider.valueAsNumber < last ? show(slider.valueAsNumber + 1) : pause()), PICTURE_MS);
  button.textContent = "Pause";
}

/** @param {HTMLElement} box */
function drawTraps(box) {
  const traps = Object.entries(film.traps);
  const named = traps.length <= MOST_NAMED;
  const line = named ? {} : { width: 1, color: "rgba(47, 111, 192, 0.3)" };
  const traces = traps.map(([name, y]) => ({ name: asText(name), x: film.time_ms, y, mode: "lines", line }));
  return plot(box, traces, {
    showlegend: named,
    hovermode: "closest",
    xaxis: { title: "Time (ms)" },
    yaxis: { title: "Power (% of the trap's power at the start)", rangemode: "tozero" },
  });
}

Object.assign(canvas, { width, height });
slider.max = String(last);
const [bar, bar_um] = [find("#film .scale-bar"), roundDown(film.width_um / 4)];
bar.textContent = length(bar_um);
bar.style.setProperty("--length", `${(100 * bar_um) / film.width_um}cqw`);
if (film.zero_order_px) {
  const [x, y, radius] = film.zero_order_px.map((px) => `${(100 * px) / width}cqw`);
  Object.assign(find("#film .zero-order").style, { left: x, top: y, width: `calc(2 * ${radius})` });
}
find("#film .screen").style.setProperty("--shape", String(width / height));

button.addEventListener("click", () => (timer ? pause() : play()));
slider.addEventListener("input", () => {
  pause();
  show(slider.valueAsNumber);
});
sheet.addEventListener("load", () => {
  delete find("#film .screen").dataset.loading;
  show(slider.valueAsNumber);
});
sheet.addEventListener("error", () => (find("#film .screen").dataset.loading = "The film could not be loaded."));
show(0);

const chart = document.querySelector("#trap-power .chart");
if (chart instanceof HTMLElement) whenNear(chart, () => drawTraps(chart));
