/** Numbers as the pages show them. */

/**
 * @param {number | null} value
 * @param {number} [digits] significant ones
 */
export function number(value, digits = 4) {
  if (value === null || !Number.isFinite(value)) return "–";
  return value.toLocaleString("en", { maximumSignificantDigits: digits }).replace("-", "−");
}

/**
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
  return Number.isFinite(value)
    ? value
        .toFixed(decimals)
        .replace(/^-(?=.*[1-9])/, "−")
        .replace("-", "")
    : "–";
}

/**
 * Three decimals, or three digits of a small value, with trailing zeros so that a column of powers lines up.
 * @param {number} value
 */
export function precise(value) {
  return fixed(value, Math.abs(value) >= 0.1 ? 3 : Math.min(20, 2 - Math.floor(Math.log10(Math.abs(value) || 1))));
}

/** @param {number} um */
export function length(um) {
  if (!um) return "0"; // Its neighbours may be in either unit.
  return Math.abs(um) >= 1000 ? `${number(um / 1000, 5)} mm` : `${number(um)} µm`;
}
