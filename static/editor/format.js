/** Numbers and counts as the editor writes them. */

/** @param {number} value */
export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 3 }).replace("-", "−");

/** @param {number} z_um */
export const depth = (z_um) => `${number(z_um / 1000)} mm`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The largest of 1, 2, 2.5 and 5 times a power of ten that is no more than a value. @param {number} value */
export function roundDown(value, steps = [5, 2.5, 2, 1]) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return Number((decade * (steps.find((step) => step * decade <= value) ?? 1)).toPrecision(3));
}

/** @param {unknown} error */
export const reason = (error) => /** @type {Error} */ (error).message;
