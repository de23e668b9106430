import assert from "node:assert/strict";
import { test } from "node:test";

import { spanWords, whenWords } from "../../static/site/clock.js";

test("times are worded as the lab words them, across midnight and a change of the clocks", () => {
  const night = { start: "2027-03-27T22:30Z", end: "2027-03-28T02:00Z" };
  assert.equal(spanWords(night, "Europe/Berlin"), "Sat 27 Mar 2027, 23:30 to Sun 28 Mar 2027, 04:00");
  assert.equal(spanWords(night, "Asia/Tokyo"), "Sun 28 Mar 2027, 07:30 to 11:00");
  assert.equal(whenWords("2027-09-01T00:05Z", "UTC"), "Wed 1 Sep 2027, 00:05");
});
