/** The page of a run that has no report: its state, its planes as they are captured, and its fit. */

import { element, find, pageData } from "../site/dom.js";
import { soonWords } from "../site/clock.js";
import { keepFresh } from "../site/fresh.js";
import { fixed } from "./format.js";
import { drawCurve } from "./summary.js";
import { FINAL, watchRun } from "../site/watch.js";

/** @type {{id: number, state: string, steps: Record<string, string>}} */
const run = pageData("run-data");
const trouble = find("#trouble");

/** What each round of feedback may report. */
const ERRORS = {
  spread: "Spread of the spots",
  error: "Error of the pictures and shapes",
  disc_spread: "Spread of the discs",
};

/** @param {string} step @param {string} [more] @param {number} [share] of the step that is done */
function say(step, more = "", share) {
  find("#status").replaceChildren(element("b", {}, step), " ", more);
  Object.assign(find("#step-progress"), { hidden: share === undefined, value: share ?? 0 });
}

/** @param {{state: string, label: string, waiting_for: string, starts_at: string | null}} message */
function showStep({ state, label, waiting_for, starts_at }) {
  const now = Object.keys(run.steps).indexOf(state);
  document.querySelectorAll(".steps li").forEach((step, index) => {
    step.classList.toggle("past", index < now);
    step.ariaCurrent = index === now ? "step" : null;
  });
  const waiting = starts_at ? `${waiting_for.replace(/\.$/, "")}, at ${soonWords(starts_at)}.` : waiting_for;
  say(state === "capturing" && label ? `${label}.` : run.steps[state], waiting);
}

/** @param {Record<string, number>[]} rounds */
function showFeedback(rounds) {
  const kinds = Object.entries(ERRORS).filter(([key]) => rounds.some((figures) => key in figures));
  if (!kinds.length) return;
  find("#feedback").hidden = false;
  const series = kinds.map(([key, name]) => [name, rounds.map((figures) => 100 * figures[key])]);
  drawCurve(find("#feedback .chart"), {
    x: rounds.map((figures) => figures.round),
    x_label: "Round",
    y_label: `${kinds.length > 1 ? "Error" : kinds[0][1]} (%)`,
    series: Object.fromEntries(series),
  });
}

let drawing = false;

/** @param {{state: string, step: number, steps: number, history: [number, number][]}} progress */
async function showFit({ state, step, steps, history }) {
  say(
    `Fitting: step ${step} of ${steps}.`,
    state === "analysing" ? "The rig is free for other runs." : "",
    step / steps,
  );
  if (drawing) return;
  drawing = true;
  find("#fit").hidden = false;
  const [x, series] = [history.map(([at]) => at), { Loss: history.map(([, loss]) => loss) }];
  await drawCurve(find("#fit .chart"), { x, x_label: "Step", y_label: "Loss", series, logarithmic: true });
  // Steps come faster than a phone can draw them.
  setTimeout(() => (drawing = false), 1000);
}

// The rig's state, beside its emergency stop
if (document.querySelector("[data-fresh]")) keepFresh(5000);

watchRun(run.id, {
  state(message) {
    showFeedback(message.rounds);
    if (!FINAL.includes(message.state)) showStep(message);
    // The server draws the report, or the reason why there is none.
    else if (message.state !== run.state) location.reload();
  },
  progress({ state, passes, uniformity, captured, of, step, steps, history }) {
    if (of) say(`Captured ${captured} of ${of} frames.`, "", captured / of);
    else if (steps) showFit({ state, step, steps, history });
    else if (passes) say(run.steps[state], `After ${passes} passes, the uniformity is ${fixed(uniformity, 3)}.`);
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
