/** The rig, the options and the Run button. */

/** @import { RigOut, SentRunRequest } from "../../site/openapi.js" */

import { api, once } from "../../site/api.js";
import { element, find } from "../../site/dom.js";
import { roundDown } from "../../site/rounding.js";
import { reason } from "../format.js";
import { attempt } from "../forms.js";
import { keyFrameCount } from "../model/design.js";
import { moveRequestOf, requestOf } from "../model/options.js";
import { frameAll, room, set, state } from "../model/store.js";
import { asked, opened } from "../opened.js";
import { saver } from "../saving/autosave.js";
import { keepOptions, startOptions, validOptions } from "./options.js";
import { chosenBooking, listBookings } from "./when.js";

const RIG_KEY = "hololab-rig";
const RETRY_MS = 3000;

const choice = find("#rig", HTMLSelectElement);
const button = find("[data-command=run]", HTMLButtonElement);

let optionsShown = /** @type {unknown} */ (undefined);

/** An example that has not been touched is opened again, drawn for the rig. @param {number} rigId */
function reopenExample(rigId) {
  const untouched = asked.has("example") && saver.status === "new";
  if (!untouched || [opened.example_rig, Number(asked.get("rig"))].includes(rigId)) return false;
  asked.set("rig", `${rigId}`);
  location.replace(`?${asked}`);
  return true;
}

async function chooseRig() {
  const rigId = Number(choice.value);
  if (reopenExample(rigId)) return;
  const first = !state.limits;
  set({ rigId, limits: null, marks: new Map() });
  for (const link of find("#examples").querySelectorAll("a")) {
    const address = new URL(link.href);
    address.searchParams.set("rig", `${rigId}`);
    link.href = address.href;
  }
  attempt(() => listBookings(rigId));
  const limits = await api("GET", `drafts/limits/${rigId}`);
  if (state.rigId !== rigId) return;
  set({ limits });
  if (!first) return;
  const grid_um = roundDown(room()[1] / 50, [1]);
  find("#grid", HTMLInputElement).value = `${grid_um}`;
  set({ grid_um });
  frameAll();
}

/** @param {RigOut} rig */
function optionFor({ id, name, simulated, online }) {
  const notes = [simulated && !/^simulated /i.test(name) && "simulated", !online && "offline"].filter(Boolean);
  return element("option", { value: `${id}` }, notes.length ? `${name} (${notes.join(", ")})` : name);
}

/** Asks again for as long as there is no rig, or the chosen one is offline, as in a lab that is starting. */
async function listRigs() {
  const { items } = await api("GET", "rigs");
  const rigs = items.filter((rig) => Object.keys(rig.description).length);
  const wanted = state.rigId || Number(asked.get("rig") ?? localStorage.getItem(RIG_KEY));
  const chosen = rigs.find((rig) => rig.id === wanted) ?? rigs.find((rig) => rig.online) ?? rigs.at(0);
  const entries = chosen ? rigs.map(optionFor) : [element("option", { value: "" }, "No rig is available")];
  if (choice.textContent !== entries.map((entry) => entry.text).join("")) choice.replaceChildren(...entries);
  choice.value = `${chosen?.id ?? ""}`;
  if (!chosen?.online) setTimeout(() => attempt(listRigs), RETRY_MS);
  if (chosen && (chosen.id !== state.rigId || !state.limits)) await chooseRig();
}

/** @param {SentRunRequest} order */
const submit = (order) =>
  once(order, (key) => api("POST", "runs", order, key)).catch((error) => {
    if (!error.unsure) throw notRun(error);
    throw new Error(`${reason(error)} If the run has started, it is under Runs.`, { cause: error });
  });

/** @param {unknown} error */
const notRun = (error) =>
  new Error(`Not run. ${reason(error, find("#options"))} Your design is kept.`, { cause: error });

export async function run() {
  await optionsShown;
  const options = validOptions();
  if (button.disabled || !options) return;
  button.disabled = true;
  try {
    await saver.save().catch((error) => Promise.reject(notRun(error)));
    if (!state.rigId) throw notRun(new Error("There is no rig that you may use. An operator can add one."));
    const [design, version] = [Number(saver.stored.id), saver.stored.version];
    const how = keyFrameCount(state.committed) > 1 ? moveRequestOf(options, state.committed) : requestOf(options);
    const { id } = await submit({ design, version, rig: state.rigId, booking: chosenBooking(), ...how });
    await keepOptions();
    location.assign(`/runs/${id}`);
  } catch (error) {
    button.disabled = false;
    throw error;
  }
}

export function startRun() {
  choice.addEventListener("change", () => {
    localStorage.setItem(RIG_KEY, choice.value);
    attempt(chooseRig);
  });
  optionsShown = startOptions();
  // The browser's Back button may bring this page back just as it was left.
  addEventListener("pageshow", () => (button.disabled = false));
  addEventListener("online", () => state.limits || attempt(listRigs));
  attempt(listRigs);
}
