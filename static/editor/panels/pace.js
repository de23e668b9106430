/** How often the checks and the preview may ask. A held key edits thirty times a second. */

import { countOf } from "../model/design.js";

/** In ms. Each call carries the whole design, so a larger one is sent less often.
 * @param {import("../model/design.js").Design} design */
export const gapAfter = (design) => 100 + countOf(design) / 25;
