/** Round lengths, for scale bars, rulers and defaults. */

/**
 * The largest of the steps, times a power of ten, that is no more than a value.
 * @param {number} value
 * @param {number[]} [steps] falling
 */
export function roundDown(value, steps = [5, 2, 1]) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return Number((decade * (steps.find((step) => step * decade <= value) ?? 1)).toPrecision(3));
}
