/** The roster's preview, which must be seen before it can be saved, and the links of new students. */

import { api } from "../site/api.js";
import { element, find } from "../site/dom.js";
import { showError } from "../site/calling.js";
import { hooks } from "./forms.js";

const form = find("#roster", HTMLFormElement);
const preview = find("#preview");
let previewed = new FormData();

hooks.bodies.roster = async () => {
  previewed = new FormData(form);
  const file = find("[name=file]", HTMLInputElement).files?.[0];
  const typed = find("#typed", HTMLTextAreaElement).value;
  if (file && typed.trim()) throw new Error("Give either a file or a typed list.");
  // The bytes are kept, so that what is saved is what was previewed even if the file changes.
  previewed.set("file", new Blob([file ? await file.arrayBuffer() : typed]), "roster.csv");
  previewed.set("preview", "true");
  return previewed;
};

/** @param {string[]} cells */
const row = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

/**
 * @param {{students: {email: string, name: string}[], changes: Record<string, string>, notes: string[],
 *   teams: Record<string, string>, skipped: {row: number, text: string, reason: string}[]}} roster
 */
function showPreview({ students, changes, teams, notes, skipped }) {
  const rows = students.map(({ email, name }) => row([name, email, teams[email] ?? "", changes[email] ?? ""]));
  const left = skipped.map((each) => `Row ${each.row} is left out. ${each.reason}: ${each.text}`);
  find("#preview tbody").replaceChildren(...rows);
  find("#preview ul").replaceChildren(...[...notes, ...left].map((words) => element("li", {}, words)));
  find("#enrol").textContent = `Enrol ${students.length} student${students.length === 1 ? "" : "s"}`;
  preview.hidden = false;
  preview.scrollIntoView({ block: "nearest" });
}

form.addEventListener("input", () => (preview.hidden = true));
document.addEventListener("answered", (event) => {
  const { detail, target } = /** @type {CustomEvent} */ (event);
  if (target === form) return showPreview(detail);
  const link = element("input", { readOnly: true, value: detail.link, ariaLabel: "Their link" });
  /** @type {HTMLElement} */ (target).replaceChildren(link);
  link.select();
});
find("#enrol").addEventListener("click", async () => {
  previewed.set("preview", "false");
  const path = form.dataset.call?.split(" ")[1] ?? "";
  await api("POST", path, previewed).then(
    () => location.reload(),
    (error) => showError(preview, error),
  );
});
