/** A plane's pixels: a small overview at once, and the camera's own pixels when they are asked for. */

/**
 * @import { Layer } from "../site/openapi.js"
 * @typedef {import("../site/openapi.js").PicturedPlane} Plane
 * @typedef {"target" | "simulated" | "captured" | "difference"} Kind
 * @typedef {{layer: Layer, values: Float32Array, raw?: Uint16Array, pixel_um: number}} Raster
 */

const ROWS = ["target", "simulated", "captured", "difference"];

export class Source {
  /** @type {Map<string, ArrayBuffer | null>} null while it loads */
  #loaded = new Map();
  /** @type {Map<string, Raster>} */
  #rasters = new Map();
  failed = false;

  /**
   * @param {string} files the address under which the run's files lie
   * @param {Plane} plane
   * @param {(error?: Error) => void} arrived
   */
  constructor(files, plane, arrived) {
    this.files = files;
    this.plane = plane;
    this.arrived = arrived;
  }

  /**
   * The best that there is now. What is missing is fetched.
   * @param {Kind} kind
   * @param {boolean} fine whether the camera's own pixels are wanted
   */
  raster(kind, fine) {
    const { overview, pixels } = this.plane.layers;
    // The difference of two pooled pictures is not the pooled difference.
    if (kind === "difference") return this.#raster(pixels, kind);
    return (fine && this.#raster(pixels, kind)) || this.#raster(overview, kind);
  }

  /**
   * The bright points of one picture, dimmest first, once they have arrived.
   * @param {Kind} kind
   */
  dots(kind) {
    const bytes = this.#bytes(this.plane.layers.dots);
    if (!bytes) return undefined;
    const [numbers, row] = [new Float32Array(bytes), ROWS.indexOf(kind)];
    const dots = [];
    for (let k = 0; k < numbers.length; k += 4) {
      if (numbers[k] === row) dots.push({ x_um: numbers[k + 1], y_um: numbers[k + 2], light: numbers[k + 3] });
    }
    return dots;
  }

  /** @param {string} file */
  #bytes(file) {
    if (!this.#loaded.has(file))
      this.#load(file).then(
        () => this.arrived(),
        (error) => {
          this.failed = true;
          this.arrived(error);
        },
      );
    return this.#loaded.get(file);
  }

  /** @param {string} file */
  async #load(file) {
    this.#loaded.set(file, null);
    const response = await fetch(this.files + file);
    if (!response.ok || !response.body) throw new Error(`the lab answered ${response.status}`);
    const unpacked = new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
    this.#loaded.set(file, await unpacked.arrayBuffer());
  }

  /**
   * @param {Layer} layer
   * @param {Kind} kind
   * @returns {Raster | undefined}
   */
  #raster(layer, kind) {
    const bytes = this.#bytes(layer.file);
    const key = layer.file + kind;
    if (!bytes || this.#rasters.has(key)) return this.#rasters.get(key);

    const stack = layer.split_bytes ? joined(new Uint8Array(bytes)) : new Uint16Array(bytes);
    const size = layer.columns * layer.rows;
    const values = new Float32Array(size);
    const terms =
      kind === "difference"
        ? [
            [2, 1],
            [1, -1],
          ]
        : [[ROWS.indexOf(kind), 1]];
    for (const [row, sign] of terms) {
      const [zero, gain] = [this.plane.layers.zeros[row], sign / this.plane.layers.units[row]];
      for (let k = 0; k < size; k++) values[k] += (stack[row * size + k] - zero) * gain;
    }
    const raw = kind === "captured" && layer === this.plane.layers.pixels ? stack.subarray(2 * size) : undefined;
    this.#rasters.set(key, { layer, values, raw, pixel_um: pixelSize(layer) });
    return this.#rasters.get(key);
  }
}

/** @param {Uint8Array} bytes all low bytes, and then all high ones */
function joined(bytes) {
  const values = new Uint16Array(bytes.length / 2);
  for (let k = 0; k < values.length; k++) values[k] = bytes[k] | (bytes[values.length + k] << 8);
  return values;
}

/** @param {Layer} layer */
export function pixelSize({ to_pixels: [[a], [d]] }) {
  return 1 / Math.hypot(a, d);
}

/**
 * @param {Layer} layer
 * @param {number} column
 * @param {number} row
 */
export function placeOf({ to_pixels: [[a, b, c], [d, e, f]] }, column, row) {
  const determinant = a * e - b * d;
  const [across, down] = [column - c, row - f];
  return { x_um: (e * across - b * down) / determinant, y_um: (a * down - d * across) / determinant };
}

/**
 * The index of the pixel at a place, or -1.
 * @param {Layer} layer
 * @param {number} x_um
 * @param {number} y_um
 */
export function indexAt({ to_pixels, columns, rows }, x_um, y_um) {
  const [column, row] = to_pixels.map(([a, b, c]) => Math.round(a * x_um + b * y_um + c));
  return column >= 0 && column < columns && row >= 0 && row < rows ? row * columns + column : -1;
}
