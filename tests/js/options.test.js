import assert from "node:assert/strict";
import { test } from "node:test";

import { DEFAULTS, moveRequestOf, optionsOf, requestOf, summaryOf } from "../../static/editor/model/options.js";
import { design } from "./support.js";

const repeat = (procedure, parameters) =>
  JSON.parse(JSON.stringify(requestOf(optionsOf({ method: "wgs", seed: 7, procedure, parameters }))));

test("a run with feedback is asked for again as it was", () => {
  const wanted = { method: "wgs", seed: 7, feedback: 3, averages: 1, exposure_ms: 2.5, scan: null };
  assert.deepEqual(repeat("feedback", { rounds: 3, average: 1, exposure_ms: 2.5 }), wanted);
});

test("a z scan keeps its spot and steps, and what was automatic stays so", () => {
  const parameters = { average: 1, exposure_ms: null, spot: 2, range_um: null, steps: 11 };
  assert.deepEqual(repeat("scan", parameters), { method: "wgs", seed: 7, feedback: 0, scan: { spot: 2, steps: 11 } });
});

test("a replay gives the method that was asked for, which the editor offers", () => {
  assert.equal(optionsOf({ method: "wgs+lbfgs", seed: 7, procedure: "replay", parameters: {} }).method, "wgs");
});

test("several holograms in turn are asked for again", () => {
  assert.equal(repeat("capture", { average: 1, frames: 4 }).frames, 4);
});

test("weights are asked for by their id, and those of a run again by their hash", () => {
  const sha256 = "1".repeat(64);
  const files = [{ name: "weights.safetensors", sha256 }];
  assert.equal(requestOf(optionsOf({ method: "network", seed: 0, parameters: {}, files })).weights, sha256);
  assert.equal(moveRequestOf({ ...DEFAULTS, weights: "12" }, design({ 0: [1] })).weights, 12);
  assert.equal(requestOf({ ...DEFAULTS, weights: "" }).weights, undefined);
});

test("a move's empty traps are given by their numbers, and one that is no spot is refused", () => {
  const { procedure, parameters } = moveRequestOf({ ...DEFAULTS, empty: [2, 4] }, design({ 0: [1, 2], 9: [3, 4] }));
  assert.deepEqual([procedure, parameters.occupied], ["move", [true, false, true, false]]);
  assert.deepEqual(optionsOf({ method: "wgs", seed: 0, procedure, parameters }).empty, [2, 4]);
  assert.throws(
    () => moveRequestOf({ ...DEFAULTS, empty: [2] }, design({ 0: [1] })),
    /names spot 2, but the design has 1 spot/,
  );
});

test("the summary names only what differs from the defaults", () => {
  assert.equal(summaryOf(DEFAULTS), "");
  assert.equal(summaryOf({ ...DEFAULTS, method: "wgs", feedback: 2 }), "wgs, 2 rounds of feedback");
});
