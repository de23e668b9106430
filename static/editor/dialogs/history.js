/** Version history. Choosing a version shows it; restoring it adds it again as the newest. */

import { api } from "../../site/api.js";
import { whenWords } from "../../site/clock.js";
import { element, find } from "../../site/dom.js";
import { read } from "../../site/fields.js";
import { attempt, onSubmit } from "../forms.js";
import { fromTarget } from "../model/design.js";
import { say } from "../model/store.js";
import { asked, opened } from "../opened.js";
import { saver } from "../saving/autosave.js";
import { accept, openDialog, proposeDesign } from "./proposal.js";

const PAGE = 50;

const { stored } = saver;
const runVersion = Number(asked.get("version"));
const form = find("#history form", HTMLFormElement);
const list = find("#versions");
const restore = find("#history .primary", HTMLButtonElement);

/** @param {import("../../site/openapi.js").VersionRow} version */
function entry({ number, created, author, summary, note }) {
  const details = [whenWords(created), author, note].filter(Boolean).join(" · ");
  const radio = element("input", {
    type: "radio",
    name: "number",
    value: `${number}`,
    checked: number === stored.version,
  });
  const words = element("span", {}, `Version ${number}: ${summary}`, element("span", { className: "muted" }, details));
  return element("label", { className: "choice" }, radio, words);
}

async function listMore() {
  const { items, count } = await api("GET", `${saver.path}/versions?limit=${PAGE}&offset=${list.children.length}`);
  list.append(...items.map(entry));
  find("#older").hidden = list.children.length >= count;
}

async function showChosen() {
  const { number } = read(form);
  restore.disabled = true;
  const target = await api("GET", `${saver.path}/versions/${Number(number)}`);
  if (read(form).number !== number || !find("#history", HTMLDialogElement).open) return;
  proposeDesign(fromTarget(target));
  restore.disabled = false;
}

export async function openHistory() {
  await saver.save();
  list.replaceChildren();
  restore.disabled = true;
  await listMore();
  openDialog("#history");
}

/** A run's page leads to the newest version, which may not be the one that ran. */
export function nameRunVersion() {
  const run = Number(asked.get("run"));
  if (!run || !runVersion) return;
  const same = runVersion === opened.version;
  find("#run-version span").textContent = same
    ? `Run ${run} used version ${runVersion}, which is shown here. It is the newest version.`
    : `Run ${run} used version ${runVersion}. This is version ${opened.version}, the newest.`;
  Object.assign(find("#run-version button"), { textContent: `Show version ${runVersion}`, hidden: same });
  find("#run-version").hidden = false;
}

export async function showRunVersion() {
  const choice = () => list.querySelector(`[value="${runVersion}"]`);
  const listUntilFound = async () => {
    if (choice() || find("#older").hidden) return;
    await listMore();
    await listUntilFound();
  };
  await openHistory();
  await listUntilFound();
  const radio = choice();
  if (!(radio instanceof HTMLInputElement)) throw new Error(`The history has no version ${runVersion}.`);
  radio.focus();
  radio.click();
}

form.addEventListener("change", () => attempt(showChosen));
find("#older").addEventListener("click", () => attempt(listMore));
onSubmit("#history form", () => {
  const { number } = read(form);
  saver.note = `Restored from version ${number}`;
  accept();
  say(`Version ${number} is restored. The later ones stay in the history.`);
});
