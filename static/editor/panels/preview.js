/** The simulated preview. It follows each finished edit with a quick first look, and then completes it. */

import { api, request } from "../../site/api.js";
import { find } from "../../site/dom.js";
import { roundDown } from "../../site/rounding.js";
import { download } from "../exporting.js";
import { depth, number, reason } from "../format.js";
import { countOf, toTarget } from "../model/design.js";
import { stillAt } from "../model/moves.js";
import { state, watch } from "../model/store.js";
import { TAB } from "../opened.js";
import { gapAfter } from "./pace.js";

/** @type {Record<string, (value: number) => string>} */
const FIGURES = {
  efficiency: (share) => `${(100 * share).toFixed(1)}%`,
  uniformity: (share) => share.toFixed(3),
  crosstalk: (share) => (share < 1e-5 ? "< 0.001%" : `${Number((100 * share).toPrecision(2))}%`),
  ripple: (share) => `${(100 * share).toFixed(1)}%`,
  psnr_db: (decibels) => `${decibels.toFixed(1)} dB`,
};

let [newest, sentAt, timer, holograms] = [0, 0, 0, 1];

const panel = find("#preview");
const twinSwitch = find("#through-twin input", HTMLInputElement);

const throughTwin = () => Boolean(state.limits?.has_twin) && twinSwitch.checked;

/** @type {(status: string, text: string) => void} */
function tell(status, text) {
  panel.dataset.state = status;
  find("#preview-note").textContent = text;
  find("[data-command=phase]", HTMLButtonElement).disabled = status === "none";
}

/** @type {(answer: import("../../site/openapi.js").Preview, z_um: number) => void} */
function draw({ png, window: { left_um, right_um }, method, passes, state: status, ...figures }, z_um) {
  const picture = find("#preview img", HTMLImageElement);
  picture.src = `data:image/png;base64,${png}`;
  picture.alt = `Simulated light in the plane at ${depth(z_um)}`;
  const bar_um = roundDown((right_um - left_um) / 3);
  find("#scale-bar").textContent = `${number(bar_um)} µm`;
  find("#scale-bar").style.width = `${(100 * bar_um) / (right_um - left_um)}%`;
  for (const [name, written] of Object.entries(FIGURES)) {
    const value = Reflect.get(figures, name) ?? null;
    // A rough preview keeps the rows of the last complete one, so that they do not jump.
    const row = /** @type {HTMLElement} */ (find(`#${name}`).parentElement);
    if (value !== null || status === "done") row.hidden = value === null;
    find(`#${name}`).textContent = value === null ? "…" : written(value);
  }
  holograms = figures.frames;
  const model = figures.twin_version ? `twin version ${figures.twin_version}` : "ideal optics";
  const notes = [
    `z = ${depth(z_um)}, ${model}, ${method} in ${passes} ${passes === 1 ? "pass" : "passes"}.`,
    holograms > 1 && `This is the mean of ${holograms} holograms.`,
    state.ownWeights && "The preview uses the lab's weights. A run uses the ones that you chose.",
    figures.out_of_time && "The preview was stopped early to save time. A run solves the hologram fully.",
  ];
  tell(status, notes.filter(Boolean).join(" "));
}

/** Resolves to whether the server now holds the hologram of what is on screen. @param {boolean} rough */
async function refresh(rough) {
  const { rigId, solver, activeId } = state;
  const still = stillAt(state.committed, state.keyFrame);
  const call = ++newest;
  sentAt = performance.now();
  const active = still.planes.findIndex(({ id }) => id === activeId);
  const plane = Math.max(active, 0);
  const order = { target: toTarget(still), rig: rigId, plane, rough, twin: throughTwin(), ...solver };
  const answer = await api("POST", `drafts/previews/${TAB}`, order).catch(
    (error) => /** @type {const} */ ({ state: "refused", detail: reason(error) }),
  );
  if (call !== newest) return false;
  // Two calls can overtake each other on the way, and then the newer one lost.
  if (answer.state === "superseded") schedule();
  else if ("png" in answer) draw(answer, still.planes[plane].z_um);
  else tell("none", answer.detail);
  if (answer.state === "rough") return refresh(false);
  return answer.state === "done";
}

function schedule() {
  clearTimeout(timer);
  newest++;
  find("#through-twin").hidden = !state.limits?.has_twin;
  if (!state.limits) tell("none", "A preview needs the optics of a rig.");
  else if (!countOf(state.committed)) tell("none", "Add spots or shapes to see the light that they would make.");
  else {
    panel.dataset.state = "solving";
    if (!find("#preview img", HTMLImageElement).src) tell("none", "Solving…");
    timer = setTimeout(refresh, sentAt + gapAfter(state.committed) - performance.now(), true);
  }
}

export async function downloadPhase() {
  clearTimeout(timer);
  if (!(await refresh(false))) throw new Error("The preview changed or failed, so no phase was downloaded.");
  const kind = throughTwin() ? "slm" : "phase";
  const phases = Array.from({ length: holograms }, async (_, frame) =>
    (await request("GET", `drafts/previews/${TAB}/phase.png?frame=${frame}`)).blob(),
  );
  const blobs = await Promise.all(phases);
  blobs.forEach((blob, frame) => download(blob, blobs.length > 1 ? `-${kind}-${frame + 1}.png` : `-${kind}.png`));
}

export function startPreview() {
  let shown = state.committed;
  watch(["activeId", "keyFrame", "limits", "solver", "ownWeights"], schedule);
  watch(["committed"], () => {
    // A new name changes no light.
    if (shown.planes !== state.committed.planes || shown.two_photon !== state.committed.two_photon) schedule();
    shown = state.committed;
  });
  twinSwitch.addEventListener("change", schedule);
  addEventListener("online", schedule);
}
