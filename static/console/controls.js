/** The holder's controls, read as one `view` command. */

import { find } from "../site/dom.js";
import { clamp } from "./zoom.js";

export const form = find("#controls", HTMLFormElement);
const show = find("[name=show]", HTMLSelectElement);

/** @param {string} name */
function input(name) {
  return find(`[name=${name}]`, HTMLInputElement);
}

/** @param {string} name @param {number} value */
function setWithinLimits(name, value) {
  const field = input(name);
  field.valueAsNumber = clamp(Number(value.toPrecision(8)), Number(field.min), Number(field.max));
}

/** @param {number} factor */
export function scaleExposure(factor) {
  setWithinLimits("exposure_ms", input("exposure_ms").valueAsNumber * factor);
}

/** @param {number} direction @param {number} readUm where the stage last was */
export function jog(direction, readUm) {
  const fromUm = input("stage_um").value ? input("stage_um").valueAsNumber : readUm;
  moveTo(fromUm + direction * input("step_um").valueAsNumber);
}

/** @param {number} stageUm */
export function moveTo(stageUm) {
  setWithinLimits("stage_um", stageUm);
}

/** Taking control must not move the stage to where it was left last time. */
export function forgetStage() {
  input("stage_um").value = "";
}

export function revealFields() {
  for (const group of form.querySelectorAll("[data-for]")) {
    group.toggleAttribute("hidden", !group.getAttribute("data-for")?.includes(show.value));
  }
}

export function camera() {
  const stage = input("stage_um");
  return { exposure_ms: input("exposure_ms").valueAsNumber, z_um: stage.value ? stage.valueAsNumber : null };
}

/** @param {File} file @returns {Promise<string>} */
function base64(file) {
  const reader = new FileReader();
  reader.readAsDataURL(file);
  return new Promise((resolve) => {
    reader.addEventListener("loadend", () => resolve(String(reader.result).split(",")[1] ?? ""));
  });
}

/** What the SLM should show. */
export async function phase() {
  const file = input("image").files?.[0];
  if (show.value === "image" && file) {
    return { show: "image", image: { data: await base64(file), corrected: input("corrected").checked } };
  }
  if (show.value === "image" || show.value === "spread") return { show: "spread" };
  const shown = ["x_um", "y_um", "z_um", "charge", "power"].filter((name) => !input(name).closest("[hidden]"));
  return { show: "pattern", pattern: Object.fromEntries(shown.map((name) => [name, input(name).valueAsNumber])) };
}
