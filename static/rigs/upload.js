/** A calibration's file is read and plotted first, and put in use only by a second press. */

import { drawSummary } from "../report/summary.js";
import { showReading } from "../site/columns.js";
import { find } from "../site/dom.js";
import { hooks } from "../site/forms.js";

const form = find("#upload", HTMLFormElement);
const preview = find("#upload-preview");
let previewed = new FormData();

hooks.bodies.upload = async () => {
  previewed = new FormData(form);
  if (!previewed.get("two_pi_level")) previewed.delete("two_pi_level");
  const file = /** @type {File} */ (previewed.get("file"));
  // The bytes are kept, so that what is used is what was plotted even if the file changes.
  previewed.set("file", new Blob([await file.arrayBuffer()]), file.name);
  preview.hidden = true;
  return previewed;
};
hooks.bodies["use-upload"] = async () => previewed;

function showFields() {
  const kind = new FormData(form).get("kind");
  find("#two-pi-level").hidden = kind !== "correction";
  find("#beam-holds").hidden = kind !== "beam";
}

showFields();
form.addEventListener("input", () => {
  preview.hidden = true;
  showFields();
});
form.addEventListener("answered", (event) => {
  const answer = /** @type {CustomEvent} */ (event).detail;
  preview.hidden = false;
  showReading(find("#upload-reading"), answer);
  drawSummary(find("#upload-summary"), answer.summary);
  preview.scrollIntoView({ block: "start" });
});
