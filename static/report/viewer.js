/** Rows of pictures, one column to a plane, that zoom and pan as one. */

import { element, find } from "../site/dom.js";
import { fixed, length, number } from "./format.js";
import { Painter } from "./paint.js";
import { Scale } from "./scale.js";
import { indexAt, pixelSize, Source } from "./source.js";
import { View } from "./view.js";

/**
 * @typedef {import("./source.js").Plane} Plane
 * @typedef {import("./source.js").Kind} Kind
 * @typedef {{files: string, planes: Plane[], window: import("./view.js").Bounds}} Stack one run's pictures
 * @typedef {{stack: Stack, kind: Kind, label: string}} Row
 * @typedef {{plane: number, x_um: number, y_um: number}} Place
 * @typedef {{source: Source, kind: Kind, canvas: HTMLCanvasElement, bar: HTMLElement}} Panel
 */

const SPOT_PIXELS = 25;

export class Viewer {
  /** @type {Row[]} */
  #rows = [];
  /** @type {Panel[]} */
  #panels = [];
  /** @type {Map<Plane, Source>} */
  #sources = new Map();
  /** @type {Place | undefined} */
  #marked;
  #frame = 0;
  /** @type {(place: Place, reach_um: number) => void} */
  clicked = () => {};

  /**
   * @param {Stack[]} stacks
   * @param {number[][]} colours
   */
  constructor(stacks, colours) {
    this.colours = colours;
    this.box = find("#pictures");
    this.choice = find("#plane-choice", HTMLSelectElement);
    this.pixel_um = pixelSize(stacks[0].planes[0].layers.pixels);
    const windows = stacks.map((stack) => stack.window);
    const bounds = {
      left_um: Math.min(...windows.map((each) => each.left_um)),
      top_um: Math.min(...windows.map((each) => each.top_um)),
      right_um: Math.max(...windows.map((each) => each.right_um)),
      bottom_um: Math.max(...windows.map((each) => each.bottom_um)),
    };
    this.view = new View(bounds, this.pixel_um, () => this.#repaint());
    const longest = stacks.toSorted((a, b) => b.planes.length - a.planes.length)[0];
    this.choice.append(...longest.planes.map((plane, k) => new Option(`Plane ${plane.index + 1}`, String(k))));
    this.columnCount = longest.planes.length;

    this.choice.addEventListener("change", () => this.show(this.#rows));
    for (const id of ["#scale-choice", "#gain-choice"]) find(id).addEventListener("change", () => this.#rescale());
    find("#zoom-in").addEventListener("click", () => this.view.zoom(2));
    find("#zoom-out").addEventListener("click", () => this.view.zoom(0.5));
    find("#zoom-fit").addEventListener("click", () => this.view.fit());
    this.box.addEventListener("keydown", (event) => this.view.key(event));
    new ResizeObserver(() => this.#repaint()).observe(this.box);
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.#rows = rows;
    this.#panels = [];
    const chosen = this.choice.value ? [Number(this.choice.value)] : [...Array(this.columnCount).keys()];
    this.box.classList.toggle("few", chosen.length < 3);
    this.box.style.setProperty("--rows", String(Math.min(Math.max(rows.length, 2), 6)));
    this.box.replaceChildren(...chosen.map((k) => this.#column(k)));
    this.#rescale();
  }

  /**
   * Rings a spot in its plane, and goes to it if asked.
   * @param {Place} place
   * @param {boolean} go
   */
  mark(place, go) {
    this.#marked = place;
    if (go) {
      const column = this.#rows[0].stack.planes.findIndex((plane) => plane.index === place.plane);
      if (this.choice.value && column >= 0) {
        this.choice.value = String(column);
        this.show(this.#rows);
      }
      this.view.show(place.x_um, place.y_um, Math.min(this.view.span_um, SPOT_PIXELS * this.pixel_um));
    }
    this.#repaint();
  }

  /** @param {number} k */
  #column(k) {
    const planes = this.#rows.flatMap((row) => row.stack.planes[k] ?? []);
    const level = planes.every((plane) => plane.z_um === planes[0].z_um);
    const figures = this.#rows.map(({ stack, kind, label }) => {
      const plane = stack.planes[k];
      if (!plane) return element("figure");
      return this.#figure(stack, plane, kind, level ? label : `${label} · ${length(plane.z_um)}`);
    });
    const title = `Plane ${planes[0].index + 1}${level ? ` · z = ${length(planes[0].z_um)}` : ""}`;
    return element("div", { className: "plane" }, element("h3", {}, title), ...figures);
  }

  /**
   * @param {Stack} stack
   * @param {Plane} plane
   * @param {Kind} kind
   * @param {string} label
   */
  #figure(stack, plane, kind, label) {
    const source = this.#sources.get(plane) ?? new Source(stack.files, plane, (error) => this.#arrived(error));
    this.#sources.set(plane, source);
    const canvas = element("canvas", { role: "img", ariaLabel: `${label}, plane ${plane.index + 1}` });
    canvas.dataset.kind = kind;
    const panel = { source, kind, canvas, bar: element("span", { className: "scale-bar" }) };
    this.#panels.push(panel);
    this.view.attach(canvas, (place) => this.clicked({ plane: plane.index, ...place }, this.view.span_um / 20));
    canvas.addEventListener("pointermove", (event) => this.#readOut(panel, this.view.under(canvas, event)));
    const screen = element("div", { className: "screen" }, canvas, panel.bar);
    screen.dataset.loading = "Loading…";
    return element("figure", {}, element("figcaption", { title: label }, label), screen);
  }

  /** @param {Error} [error] */
  #arrived(error) {
    if (error) find("#trouble").textContent = `Some pictures could not be loaded (${error.message}). Reload the page.`;
    this.#repaint();
  }

  /** @param {number} brightening a plane's own, which a log scale does not need */
  #scales(brightening = 1) {
    const log = find("#scale-choice", HTMLSelectElement).value === "log";
    const top = 1 / Number(find("#gain-choice", HTMLSelectElement).value) / (log ? 1 : brightening);
    // Linear scales leave room for spots that are too bright, and magnify differences.
    const [plain, signed] = log ? [top, top] : [1.2 * top, top / 5];
    return { plain: new Scale(this.colours, log, plain), signed: new Scale(null, log, signed) };
  }

  #rescale() {
    const { plain, signed } = this.#scales();
    const kinds = this.#rows.map((row) => row.kind);
    const bars = [
      kinds.some((kind) => kind !== "difference") && plain.bar("Intensity; 1 is the target's peak"),
      kinds.includes("difference") && signed.bar("Captured minus simulated"),
    ];
    find("#colour-bars").replaceChildren(...bars.filter((bar) => bar !== false));
    this.#repaint();
  }

  /**
   * @param {Panel} panel
   * @param {number} size
   */
  #rasterOf({ source, kind }, size) {
    const coarse_px = (pixelSize(source.plane.layers.overview) * size) / this.view.span_um;
    // Pooling keeps spots, but would turn a greyscale picture into its brightest speckles.
    return source.raster(kind, this.view.zoomed || coarse_px > 2.5 || !source.plane.dot_share);
  }

  /**
   * @param {Panel} panel
   * @param {{x_um: number, y_um: number}} place
   */
  #readOut(panel, { x_um, y_um }) {
    const raster = this.#rasterOf(panel, panel.canvas.clientWidth);
    const index = raster ? indexAt(raster.layer, x_um, y_um) : -1;
    const parts = [`x = ${fixed(x_um, 1)} µm, y = ${fixed(y_um, 1)} µm`];
    if (raster && index >= 0) {
      const what = panel.kind === "difference" ? "captured minus simulated" : `${panel.kind} intensity`;
      parts.push(`${what}: ${number(100 * raster.values[index], 3)}% of the target's peak`);
    }
    if (raster?.raw && index >= 0) parts.push(`${number(raster.raw[index], 5)} raw counts`);
    find("#readout").textContent = parts.join(" · ");
  }

  #repaint() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      const sizes = this.#panels.map((panel) => panel.canvas.clientWidth);
      const ready = this.#panels.map((panel, k) => sizes[k] > 0 && this.#paint(panel, sizes[k]));
      this.box.classList.toggle("zoomed", this.view.zoomed);
      this.box.ariaBusy = String(ready.includes(false));
    });
  }

  /**
   * @param {Panel} panel
   * @param {number} size
   */
  #paint(panel, size) {
    const raster = this.#rasterOf(panel, size);
    const dots = panel.source.dots(panel.kind);
    const { dataset } = /** @type {HTMLElement} */ (panel.canvas.parentElement);
    if (!raster || !dots) {
      dataset.loading = panel.source.failed ? "Not loaded" : "Loading…";
      return false;
    }
    delete dataset.loading;
    const { plane } = panel.source;
    const scale = this.#scales(plane.brightening)[panel.kind === "difference" ? "signed" : "plain"];
    const painter = new Painter(panel.canvas, size, this.view);
    painter.pixels(raster, scale);
    painter.dots(dots, scale, plane.dot_share * this.view.whole_um, pixelSize(plane.layers.pixels));
    painter.counts(raster, scale);
    const fromCamera = panel.kind === "captured" || panel.kind === "difference";
    if (fromCamera && plane.zero_order.radius_um) painter.ring(plane.zero_order, "#9aa5a0", [2, 2]);
    if (this.#marked?.plane === plane.index) painter.ring({ ...this.#marked, radius_um: 4 * this.pixel_um }, "#4ade9b");
    const { label, share } = painter.scaleBar();
    panel.bar.textContent = plane.brightening > 1 && !scale.log ? `${label} · brightened ×${plane.brightening}` : label;
    panel.bar.style.setProperty("--length", `${share * size}px`);
    panel.canvas.dataset.layer = raster.layer === plane.layers.pixels ? "pixels" : "overview";
    return true;
  }
}
