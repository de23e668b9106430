/** Decoded pictures, kept for as long as both views may draw them. */

/** @import { Picture } from "../model/design.js" */

import { MAX_AREAS } from "../model/design.js";
import { set, state } from "../model/store.js";

/** @type {Map<string, HTMLImageElement>} */
const images = new Map();

/** The picture's image, or null until it is decoded. The views are then drawn again. @param {Picture} picture */
export function imageOf({ png }) {
  const image = images.get(png) ?? new Image();
  // Putting it back last leaves the longest unused one first.
  const known = images.delete(png);
  images.set(png, image);
  if (!known) {
    image.addEventListener("load", () => set({ hidden: new Set(state.hidden) }));
    image.src = `data:image/png;base64,${png}`;
    if (images.size > 2 * MAX_AREAS) images.delete([...images.keys()][0]);
  }
  return image.naturalWidth ? image : null;
}
