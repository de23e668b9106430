/** From intensity to colour, and the bars that say how. */

import { element } from "../site/dom.js";
import { number } from "./format.js";

const DECADES = 4;

/** @param {number[]} end @param {number} share */
const towards = (end, share) => end.map((channel) => Math.round(channel * share ** 0.75));
/** Blue where the camera saw less than was simulated, orange where it saw more. */
const SIGNED = Array.from({ length: 255 }, (_, k) =>
  towards(k < 127 ? [90, 180, 255] : [255, 160, 60], Math.abs(k - 127) / 127),
);

export class Scale {
  /**
   * @param {number[][] | null} colours red, green and blue from dark to bright; null for a signed scale
   * @param {boolean} log
   * @param {number} top the intensity that gets the last colour
   */
  constructor(colours, log, top) {
    this.signed = !colours;
    this.colours = colours ?? SIGNED;
    this.log = log;
    this.top = top;
    this.packed = new Uint32Array(Uint8Array.from(this.colours.flatMap((rgb) => rgb.concat(255))).buffer);
  }

  /**
   * The index of a value's colour.
   * @param {number} value
   */
  level(value) {
    const size = (this.signed ? Math.abs(value) : Math.max(value, 0)) / this.top;
    const share = Math.min(1, this.log ? Math.max(0, 1 + Math.log10(size) / DECADES) : size);
    return this.signed ? 127 + Math.round(Math.sign(value) * share * 127) : Math.round(share * 255);
  }

  /** @param {number} value */
  css(value) {
    return `rgb(${this.colours[this.level(value)].join(" ")})`;
  }

  /** @param {string} caption */
  bar(caption) {
    const strip = element("canvas", { width: this.colours.length, height: 1 });
    const pixels = new ImageData(new Uint8ClampedArray(this.packed.buffer), this.colours.length);
    strip.getContext("2d")?.putImageData(pixels, 0, 0);
    const shares = this.signed ? [-1, -0.5, 0, 0.5, 1] : [0, 0.25, 0.5, 0.75, 1];
    const ticks = shares.map((share) => {
      const size = this.log ? 10 ** (DECADES * (Math.abs(share) - 1)) : Math.abs(share);
      return element("span", {}, number((this.signed ? Math.sign(share) : 1) * size * this.top, 2));
    });
    const words = [element("div", {}, ...ticks), element("figcaption", {}, caption)];
    return element("figure", { className: "colour-bar" }, strip, ...words);
  }
}
