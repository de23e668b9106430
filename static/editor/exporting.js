/** Files made in the browser, so that a design can be taken away even with no connection. */

import { itemsOf, spotsOf, toTarget } from "./model/design.js";
import { say, state } from "./model/store.js";
import { element } from "../site/dom.js";

/** Saves a file under the design's name, less what a path, a shell or a spreadsheet would act on.
 * @type {(blob: Blob, ending: string) => void} */
export function download(blob, ending) {
  const words = state.committed.name.match(/[\p{L}\p{M}\p{N}\p{So}]+/gu) ?? ["design"];
  const href = URL.createObjectURL(blob);
  element("a", { href, download: [...words.join("-")].slice(0, 60).join("") + ending }).click();
  URL.revokeObjectURL(href);
}

export function exportTarget() {
  download(new Blob([JSON.stringify(toTarget(state.committed))], { type: "application/json" }), ".json");
}

export function exportSpots() {
  const rows = state.committed.planes.flatMap((plane) =>
    spotsOf(plane).map((spot) => [spot.x_um, spot.y_um, plane.z_um, spot.power, spot.charge].join()),
  );
  download(new Blob([["x_um,y_um,z_um,power,charge", ...rows, ""].join("\n")], { type: "text/csv" }), ".csv");
  if (itemsOf(state.committed).length > rows.length) {
    say("A spot list holds no pictures or dark regions. The target file does.");
  }
}
