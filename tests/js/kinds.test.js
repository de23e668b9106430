import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

import * as act from "../../static/editor/actions.js";
import { pasted } from "../../static/editor/model/cells.js";
import { fromTarget, itemsOf, toTarget } from "../../static/editor/model/design.js";
import { idsOf } from "../../static/editor/model/edits.js";
import { inspect } from "../../static/editor/model/inspection.js";
import { itemAt } from "../../static/editor/model/outlines.js";
import { withIdsOf } from "../../static/editor/model/rebase.js";
import { commit, rebase, restart, set, state, undo } from "../../static/editor/model/store.js";
import { design, target } from "./support.js";

const at = (x_um, y_um = 0) => ({ x_um, y_um });
const RING = { kind: "ring", ...at(0), power: 2, radius_um: 50, thickness_um: 4 };
const LINE = { kind: "line", ...at(200), power: 2, length_um: 100, thickness_um: 4, angle_deg: 45 };
const DISC = { ...at(-200), diameter_um: 12, power: 2 };

function file() {
  const made = { ...target({ 0: [1, 2] }), version: 2, two_photon: true };
  Object.assign(made.planes[0], { discs: [{ ...DISC }], shapes: [{ ...RING }, { ...LINE }] });
  made.planes[0].spots[0].phase_rad = 0;
  return made;
}

const all = (...kinds) => itemsOf(state.committed).filter((item) => kinds.includes(item.kind));
const saved = () => toTarget(state.committed).planes[0];
const rows = (items) =>
  Object.fromEntries(inspect(state.committed, idsOf(items), 0).map((row) => [row.field.key, row]));

beforeEach(() => restart(fromTarget(file())));

test("discs, shapes and set phases come back as they went in, and only they make a file of version 2", () => {
  assert.deepEqual(toTarget(state.committed), file());
  restart(design({ 0: [1] }));
  commit(rows(all("spot")).phase_rad.edit(1.5));
  assert.equal(toTarget(state.committed).version, 2);
  commit(rows(all("spot")).phase_rad.edit(null));
  assert.deepEqual(toTarget(state.committed), target({ 0: [1] }));
});

test("the inspector has the fields that the items share, and tells a free value from mixed ones", () => {
  const mixed = rows(all("ring", "line"));
  assert.deepEqual(Object.keys(mixed), ["x_um", "y_um", "turn", "scale", "thickness_um", "power"]);
  assert.deepEqual([mixed.power.value, rows(all("ring")).charge.value], [2, null]);
  assert.equal(rows(all("spot")).phase_rad.value, undefined);
  assert.equal(rows(all("ring", "spot")).charge.field.free, undefined, "a spot cannot have a free charge");
  commit(mixed.thickness_um.edit(9));
  assert.deepEqual(
    saved().shapes,
    [RING, LINE].map((shape) => ({ ...shape, thickness_um: 9 })),
  );
});

test("scaling changes every length of an item and no power, and turning turns a line", () => {
  set({ selection: idsOf(all("line")) });
  act.transform({ factor: 2, degrees: 30 });
  assert.deepEqual(saved().shapes[1], { ...LINE, length_um: 200, thickness_um: 8, angle_deg: 75 });
});

test("spots become discs and discs become spots, with their places and powers", () => {
  set({ selection: idsOf(all("disc")) });
  act.convertSelection("spot");
  assert.deepEqual(saved().spots[0], { ...at(-200), power: 2, charge: 0 });
  set({ disc_um: 12 });
  act.convertSelection("disc");
  assert.deepEqual(saved().discs, [DISC]);
});

test("a ring and a line are hit on their light, and not in the empty parts of their boxes", () => {
  const hit = (point) => itemAt(all("ring", "line", "disc"), point, 1)?.kind;
  const points = [at(0, 51), at(20, 20), at(230, 30), at(230, -30), at(-205), at(-205, 5)];
  assert.deepEqual(points.map(hit), ["ring", undefined, "line", undefined, "disc", undefined]);
});

test("a second shape is put beside the first", () => {
  restart(design({ 0: [] }));
  for (const sample of [RING, RING]) act.addShape(sample);
  const [first, second] = saved().shapes;
  assert.ok(Math.hypot(first.x_um - second.x_um, first.y_um - second.y_um) > 2 * RING.radius_um);
});

test("undo leaves a colleague's shape and their choice of two-photon signal", () => {
  commit(rows(all("disc")).diameter_um.edit(30));
  const theirs = structuredClone(toTarget(state.committed));
  theirs.planes[0].shapes[0].charge = 3;
  delete theirs.two_photon;
  rebase(withIdsOf(state.committed, fromTarget(theirs)));
  undo();
  assert.deepEqual([saved().discs, saved().shapes[0].charge], [[DISC], 3]);
  assert.equal(toTarget(state.committed).two_photon, undefined);
});

test("a design with too many discs is refused and the last one stays", () => {
  const crowded = file();
  crowded.planes[0].discs = Array.from({ length: 5001 }, () => DISC);
  commit(fromTarget(crowded));
  assert.deepEqual([state.message.text, saved().discs], ["A design may have at most 5,000 discs.", [DISC]]);
});

test("pasted cells fill their kind's columns downwards, and further rows become new items", () => {
  commit(pasted(state.committed, { item: all("disc")[0], key: "y_um" }, "1,5\t20\r\n3\t30\r\n", 0).design);
  assert.deepEqual(saved().discs, [
    { ...DISC, y_um: 1.5, diameter_um: 20 },
    { ...DISC, y_um: 3, diameter_um: 30 },
  ]);
  commit(pasted(state.committed, { item: all("spot")[0], key: "charge" }, "1\t\n2\t0.5", 0).design);
  assert.deepEqual(
    saved().spots.map(({ charge, phase_rad }) => [charge, phase_rad]),
    [
      [1, undefined],
      [2, 0.5],
    ],
  );
});

test("one bad cell refuses a paste, and is named", () => {
  const paste = (text) => () => pasted(state.committed, { item: all("spot")[0], key: "power" }, text, 0);
  assert.throws(paste("1\n0"), /Row 2, Power: 0 is too small/);
  assert.throws(paste("1\t0\t0\t7"), /Row 1 has 4 cells/);
});
