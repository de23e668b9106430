/** The live console: one socket, on which everyone watches and the holder steers. */

import { find, pageData } from "../site/dom.js";
import { keepOpen } from "../site/socket.js";
import * as controls from "./controls.js";
import { draw, showIdle } from "./screen.js";
import { Zoom } from "./zoom.js";

const GATHER_MS = 80;
const CAMERA_FIELDS = new Set(["exposure_ms", "stage_um", "step_um"]);
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [0.25, 0.5], ArrowRight: [0.75, 0.5], ArrowUp: [0.5, 0.25], ArrowDown: [0.5, 0.75] };

const page = pageData("console-data");
const zoom = new Zoom(page.camera);
const view = find("#view");
/** @type {import("./screen.js").Facts | undefined} */
let facts;
let holding = false;
let live = false;
let phaseChanged = false;
let gathering = 0;

/** @param {object} command */
function send(command) {
  if (JSON.stringify(command).length > page.max_command_bytes)
    showProblem(
      `The image is too large. A command with its image may have at most ${page.max_command_bytes >> 20} MB.`,
    );
  else link.send(command);
}

/** Changes in quick succession go out as one command. @param {boolean} [withPhase] */
function steer(withPhase = false) {
  phaseChanged ||= withPhase;
  if (!holding || gathering || !controls.form.reportValidity()) return;
  gathering = window.setTimeout(async () => {
    const wanted = phaseChanged;
    phaseChanged = false;
    gathering = 0;
    showProblem("");
    send({ type: "view", ...(wanted && (await controls.phase())), ...controls.camera(), window: zoom.crop });
  }, GATHER_MS);
}

/** @param {string} detail @param {boolean} [ended] */
function showProblem(detail, ended = false) {
  find("#problem").textContent = detail;
  if (detail) find("#problem").scrollIntoView({ block: "nearest" });
  find("#resume").hidden = !ended;
  // The SLM may not show what the controls say, so the next command sends the phase too.
  phaseChanged ||= detail !== "";
}

/** @param {number} run */
function showKept(run) {
  Object.assign(find("#kept-run"), { href: `/runs/${run}`, textContent: `run ${run}` });
  Object.assign(find("#kept-file"), { href: `/api/v1/runs/${run}/files/frame.tif` });
  find("#kept").hidden = false;
}

/**
 * @param {Partial<Record<"holding" | "next" | "running" | "booked", boolean> &
 *   Record<"holder" | "barred" | "obstacle", string>>} status
 */
function showStatus(status) {
  const gained = status.holding && !holding;
  holding = status.holding ?? false;
  live = Boolean(status.holder) && !status.obstacle;
  if (!live) showIdle();
  if (!holding) showProblem("");
  let text = "Nobody has control. Take it to see through the camera.";
  if (status.running) text = "A run is using the rig.";
  if (status.holder) text = `${status.holder} has control. You are watching.`;
  if (status.next) text = "You get control when the present run has ended.";
  if (holding) text = "You have control. Runs wait until you let go.";
  if (holding && !status.booked) text += " After five minutes, other people's runs go first.";
  const hindrance = status.obstacle ?? status.barred;
  const tone = hindrance ? "warning" : holding ? "success" : "";
  Object.assign(find("#status"), { textContent: hindrance ?? text, className: `notice ${tone}` });
  const taken = holding || Boolean(status.next);
  const disabled = Boolean(hindrance || (status.running && !status.booked));
  Object.assign(find("#take"), { hidden: taken, disabled });
  find("#release").hidden = !taken;
  find("fieldset").toggleAttribute("disabled", !holding);
  if (holding) view.tabIndex = 0;
  else view.removeAttribute("tabindex");
  if (gained) {
    controls.forgetStage();
    steer(true);
  }
}

const link = keepOpen(`rigs/${page.rig}/console`, {
  async picture(frame) {
    try {
      if (facts && live) await draw(facts, frame, page.camera.pixel_um);
    } finally {
      send({ type: "seen" });
    }
  },
  message(message) {
    if (message.type === "frame") facts = message;
    else if (message.type === "status") showStatus(message);
    else if (message.type === "kept") showKept(message.run);
    else if (message.type === "refused") showProblem(message.detail, !find("#resume").hidden);
    else {
      showIdle();
      if (holding) showProblem(message.detail, true);
    }
  },
  connection(connected, reason) {
    if (!connected) showStatus({ obstacle: reason });
  },
});

/** @type {Record<string, () => void>} */
const ADJUSTMENTS = {
  "#darker": () => controls.scaleExposure(0.5),
  "#brighter": () => controls.scaleExposure(2),
  "#nearer": () => facts && controls.jog(-1, facts.z_um),
  "#further": () => facts && controls.jog(1, facts.z_um),
  "#focus": () => controls.moveTo(page.focus_um),
  "#zoom-in": () => zoom.multiply(2),
  "#zoom-out": () => zoom.multiply(0.5),
};
for (const [button, adjust] of Object.entries(ADJUSTMENTS)) {
  find(button).addEventListener("click", () => {
    adjust();
    steer();
  });
}
find("#take").addEventListener("click", () => send({ type: "take" }));
find("#keep").addEventListener("click", () => send({ type: "keep" }));
find("#release").addEventListener("click", () => send({ type: "release" }));
controls.form.addEventListener("change", ({ target }) => {
  controls.revealFields();
  steer(!CAMERA_FIELDS.has(/** @type {HTMLInputElement} */ (target).name));
});
controls.form.addEventListener("submit", (event) => {
  event.preventDefault();
  steer();
});
view.addEventListener("click", ({ offsetX, offsetY }) => {
  if (!holding) return;
  zoom.centre(offsetX / view.clientWidth, offsetY / view.clientHeight);
  if (zoom.factor === 1) zoom.multiply(4);
  steer();
});
view.addEventListener("keydown", (event) => {
  const place = ARROWS[event.key];
  if (!place) return;
  event.preventDefault();
  zoom.centre(...place);
  steer();
});

controls.revealFields();
