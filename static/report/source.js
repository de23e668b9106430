/** A plane's pixels: a small overview at once, and the camera's own pixels when they are asked for. */

/**
 * @typedef {{file: string, columns: number, rows: number, to_pixels: number[][]}} Layer
 * @typedef {{zeros: number[], units: number[], overview: Layer, pixels: Layer}} Layers
 * @typedef {{x_um: number, y_um: number, radius_um: number}} Disc
 * @typedef {{index: number, z_um: number, dot_share: number, zero_order: Disc, layers: Layers}} Plane
 * @typedef {"target" | "simulated" | "captured" | "difference"} Kind
 * @typedef {{x_um: number, y_um: number, value: number}} Peak
 * @typedef {{layer: Layer, values: Float32Array, raw?: Uint16Array, peaks: Peak[], pixel_um: number}} Raster
 */

const ROWS = ["target", "simulated", "captured"];
const MOST_PEAKS = 20_000;

export class Source {
  /** @type {Map<Layer, Uint16Array | null>} null while it loads */
  #loaded = new Map();
  /** @type {Map<string, Raster>} */
  #rasters = new Map();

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

  /** @param {Layer} layer */
  async #load(layer) {
    this.#loaded.set(layer, null);
    try {
      const response = await fetch(this.files + layer.file);
      if (!response.ok || !response.body) throw new Error(`the lab answered ${response.status}`);
      const bytes = await new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
      this.#loaded.set(layer, new Uint16Array(bytes));
      this.arrived();
    } catch (error) {
      this.arrived(/** @type {Error} */ (error));
    }
  }

  /**
   * @param {Layer} layer
   * @param {Kind} kind
   * @returns {Raster | undefined}
   */
  #raster(layer, kind) {
    if (!this.#loaded.has(layer)) this.#load(layer);
    const stack = this.#loaded.get(layer);
    const key = layer.file + kind;
    if (!stack || this.#rasters.has(key)) return this.#rasters.get(key);

    const size = layer.columns * layer.rows;
    const values = new Float32Array(size);
    const terms = kind === "difference" ? [[2, 1], [1, -1]] : [[ROWS.indexOf(kind), 1]];
    for (const [row, sign] of terms) {
      const [zero, gain] = [this.plane.layers.zeros[row], sign / this.plane.layers.units[row]];
      for (let k = 0; k < size; k++) values[k] += (stack[row * size + k] - zero) * gain;
    }
    const raw = kind === "captured" && layer === this.plane.layers.pixels ? stack.subarray(2 * size) : undefined;
    const peaks = this.plane.dot_share ? findPeaks(layer, values) : [];
    this.#rasters.set(key, { layer, values, raw, peaks, pixel_um: pixelSize(layer) });
    return this.#rasters.get(key);
  }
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

/**
 * The pixels that outshine their neighbours and stand clear of the speckle, dimmest first.
 * @param {Layer} layer
 * @param {Float32Array} values
 */
function findPeaks(layer, values) {
  const sizes = values.map(Math.abs);
  const mean = sizes.reduce((sum, size) => sum + size, 0) / sizes.length;
  const least = Math.min(0.05, Math.max(0.01, 20 * mean));
  const around = [-1, 0, 1].flatMap((down) => [-1, 0, 1].map((right) => down * layer.columns + right));
  /** @type {Peak[]} */
  const peaks = [];
  for (let k = 0; k < sizes.length; k++) {
    if (sizes[k] < least || around.some((step) => sizes[k + step] > sizes[k])) continue;
    peaks.push({ ...placeOf(layer, k % layer.columns, Math.floor(k / layer.columns)), value: values[k] });
  }
  return peaks.toSorted((a, b) => Math.abs(a.value) - Math.abs(b.value)).slice(-MOST_PEAKS);
}
