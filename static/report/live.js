/** The page of a run that has no report: its state, its planes as they are captured, and its fit. */

import { find, pageData } from "../site/dom.js";
import { fixed } from "./format.js";
import { drawCurve } from "./summary.js";
import { FINAL, watchRun } from "../site/watch.js";

/** @type {{id: number, state: string, steps: Record<string, string>}} */
const run = pageData("run-data");
const trouble = find("#trouble");

/** @param {string} words */
function say(words) {
  find("#status").textContent = words;
}

/** @param {{state: string, label: string, waiting_for: string}} message */
function showStep({ state, label, waiting_for }) {
  const now = Object.keys(run.steps).indexOf(state);
  document.querySelectorAll(".steps li").forEach((step, index) => {
    step.classList.toggle("past", index < now);
    step.ariaCurrent = index === now ? "step" : null;
  });
  say(state === "capturing" && label ? `${label}.` : `${run.steps[state]} ${waiting_for}`);
}

/** @param {{round: number, spread: number}[]} rounds */
function showFeedback(rounds) {
  const measured = rounds.filter((figures) => "spread" in figures);
  if (!measured.length) return;
  find("#feedback").hidden = false;
  drawCurve(find("#feedback .chart"), {
    x: measured.map((figures) => figures.round),
    x_label: "Round",
    y_label: "Spread (%)",
    series: { Measured: measured.map((figures) => 100 * figures.spread) },
  });
}

let drawing = false;

/** @param {{state: string, step: number, steps: number, history: [number, number][]}} progress */
async function showFit({ state, step, steps, history }) {
  say(`Fitting: step ${step} of ${steps}.${state === "analysing" ? " The rig is free for other runs." : ""}`);
  if (drawing) return;
  drawing = true;
  find("#fit").hidden = false;
  const [x, series] = [history.map(([at]) => at), { Loss: history.map(([, loss]) => loss) }];
  await drawCurve(find("#fit .chart"), { x, x_label: "Step", y_label: "Loss", series, logarithmic: true });
  // Steps come faster than a phone can draw them.
  setTimeout(() => (drawing = false), 1000);
}

watchRun(run.id, {
  state(message) {
    showFeedback(message.rounds);
    if (!FINAL.includes(message.state)) showStep(message);
    // The server draws the report, or the reason why there is none.
    else if (message.state !== run.state) location.reload();
  },
  progress({ state, passes, uniformity, captured, of, step, steps, history }) {
    if (of) say(`Captured ${captured} of ${of}.`);
    else if (steps) showFit({ state, step, steps, history });
    else if (passes) say(`${run.steps[state]} Pass ${passes}, uniformity ${fixed(uniformity, 3)}.`);
  },
  plane(plane, picture) {
    const image = document.querySelector(`img[data-plane="${plane}"]`);
    if (!(image instanceof HTMLImageElement)) return;
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(picture);
    image.hidden = false;
  },
  connection(_connected, words = "") {
    trouble.textContent = words;
  },
});
