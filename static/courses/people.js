/** The roster's preview, which must be seen before it can be saved. */

import { showReading } from "../site/columns.js";
import { element, find } from "../site/dom.js";
import { hooks } from "../site/forms.js";

const form = find("#roster", HTMLFormElement);
const preview = find("#preview");
let previewed = new FormData();

hooks.bodies.roster = async () => {
  preview.hidden = true;
  previewed = new FormData(form);
  const file = find("[name=file]", HTMLInputElement).files?.[0];
  const typed = find("#typed", HTMLTextAreaElement).value;
  if (file && typed.trim()) throw new Error("Give either a file or a typed list, but not both.");
  // The bytes are kept, so that what is saved is what was previewed even if the file changes.
  previewed.set("file", new Blob([file ? await file.arrayBuffer() : typed]), "roster.csv");
  previewed.set("preview", "true");
  return previewed;
};
hooks.bodies["save-roster"] = async () => {
  previewed.set("preview", "false");
  return previewed;
};

/** @param {string[]} cells */
const row = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

/** @param {import("../site/openapi.js").RosterOut} roster */
function showPreview({ students, changes, teams, columns, notes, skipped }) {
  const rows = students.map(({ email, name }) => row([name, email, teams[email] ?? "", changes[email] ?? ""]));
  const left = skipped.map((each) => `Row ${each.row} is left out. ${each.reason}: ${each.text}`);
  find("#preview tbody").replaceChildren(...rows);
  find("#preview ul").replaceChildren(...left.map((words) => element("li", {}, words)));
  showReading(find("#notes"), { columns, notes });
  find("#enrol").textContent = `Enrol ${students.length} student${students.length === 1 ? "" : "s"}`;
  preview.hidden = false;
  preview.scrollIntoView({ block: "nearest" });
}

form.addEventListener("input", () => (preview.hidden = true));
form.addEventListener("answered", (event) => showPreview(/** @type {CustomEvent} */ (event).detail));
