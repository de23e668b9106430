/** Numbers, counts and errors as the editor writes them. */

import { labelled } from "../site/labels.js";

/** @param {number} value */
export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 3 }).replace("-", "−");

/** @param {number} z_um */
export const depth = (z_um) => `${number(z_um / 1000)} mm`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A refusal names each field that is in `scope` by its label. @type {(error: any, scope?: Element | null) => string} */
export const reason = (error, scope) =>
  scope && error.body?.fields ? labelled(error.body.fields, scope).message : error.message;
