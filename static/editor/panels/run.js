/** The rig, the options and the Run button. */

import { api } from "../../site/api.js";
import { element, find } from "../../site/dom.js";
import { reason, roundDown } from "../format.js";
import { attempt, numbersOf, valuesOf } from "../forms.js";
import { frameAll, room, set, state } from "../model/store.js";
import { save, stored } from "../saving/autosave.js";

const RIG_KEY = "hololab-rig";
const RETRY_MS = 2000;

const choice = find("#rig", HTMLSelectElement);
const options = find("#options", HTMLFormElement);
const button = find("[data-command=run]", HTMLButtonElement);

async function chooseRig() {
  const rigId = Number(choice.value);
  const first = !state.limits;
  set({ rigId, limits: null, marks: new Map() });
  const limits = await api("GET", `drafts/limits/${rigId}`);
  if (state.rigId !== rigId) return;
  set({ limits });
  if (!first) return;
  const grid_um = roundDown(room()[1] / 50, [1]);
  find("#grid", HTMLInputElement).value = `${grid_um}`;
  set({ grid_um });
  frameAll();
}

/** A lab that has only just started has no rig with known optics yet, so this asks until it has. */
async function listRigs() {
  /** @type {{items: {id: number, name: string, simulated: boolean, online: boolean, description: object}[]}} */
  const { items } = await api("GET", "rigs");
  const rigs = items.filter((rig) => Object.keys(rig.description).length);
  if (!rigs.length) {
    choice.replaceChildren(element("option", { value: "" }, "No rig has connected yet"));
    setTimeout(() => attempt(listRigs), RETRY_MS);
    return;
  }
  choice.replaceChildren(
    ...rigs.map(({ id, name, simulated, online }) => {
      const notes = [simulated && !/simulated/i.test(name) && "simulated", !online && "offline"].filter(Boolean);
      return element("option", { value: `${id}` }, notes.length ? `${name} (${notes.join(", ")})` : name);
    }),
  );
  const last = rigs.find((rig) => `${rig.id}` === localStorage.getItem(RIG_KEY));
  choice.value = `${(last ?? rigs.find((rig) => rig.online) ?? rigs[0]).id}`;
  await chooseRig();
}

export async function run() {
  if (button.disabled) return;
  if (!options.checkValidity()) {
    options.showPopover();
    options.reportValidity();
    return;
  }
  button.disabled = true;
  try {
    await save();
    if (!state.rigId) throw new Error("There is no rig that you may use. An operator can add one.");
    const { feedback, averages } = numbersOf(options);
    const how = { ...state.solver, feedback, averages: averages || null, scan: valuesOf(options).scan ? {} : null };
    const { id } = await api("POST", "runs", { design: stored.id, version: stored.version, rig: state.rigId, ...how });
    location.assign(`/runs/${id}`);
  } catch (error) {
    button.disabled = false;
    throw new Error(`Not run. ${reason(error)} Your design is kept.`, { cause: error });
  }
}

export function startRun() {
  choice.addEventListener("change", () => {
    localStorage.setItem(RIG_KEY, choice.value);
    attempt(chooseRig);
  });
  options.addEventListener("submit", (event) => event.preventDefault());
  options.addEventListener("change", () => {
    if (options.checkValidity()) set({ solver: { method: valuesOf(options).method, seed: numbersOf(options).seed } });
  });
  // The browser's Back button may bring this page back just as it was left.
  addEventListener("pageshow", () => (button.disabled = false));
  attempt(listRigs);
}
