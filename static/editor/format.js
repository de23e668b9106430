/** Numbers and counts as the editor writes them. */

/** @param {number} value */
export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 3 }).replace("-", "−");

/** @param {number} z_um */
export const depth = (z_um) => `${number(z_um / 1000)} mm`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {unknown} error */
export const reason = (error) => /** @type {Error} */ (error).message;
