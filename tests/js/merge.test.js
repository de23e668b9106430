import assert from "node:assert/strict";
import { test } from "node:test";

import { follow, merge } from "../../static/courses/merge.js";

/** Two people type at their carets in letters of their own, and save at random moments as the page does. @param {number} seed */
function typeTogether(seed) {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const newPerson = (/** @type {string} */ letters) => ({ letters, seen: "", text: "", caret: 0, typed: "" });
  const [ada, bob] = [newPerson("abcd"), newPerson("WXYZ")];
  let stored = "";
  /** @param {typeof ada} person */
  function save(person) {
    const merged = merge(person.seen, person.text, stored);
    Object.assign(person, { caret: follow(person.caret, person.text, merged), text: merged });
    person.seen = stored = merged.trim();
  }
  for (let step = 0; step < 80; step++) {
    const person = random() < 0.5 ? ada : bob;
    if (random() < 0.3) save(person);
    const key = /\S$/.test(person.typed) && random() < 0.25 ? " " : person.letters.charAt(Math.floor(4 * random()));
    person.text = person.text.slice(0, person.caret) + key + person.text.slice(person.caret++);
    person.typed += key;
  }
  [ada, bob].forEach(save);
  return { stored, typed: [ada.typed.trim(), bob.typed.trim()] };
}

test("two teammates who type in one answer each get their text once", () => {
  for (let seed = 1; seed < 40; seed++) {
    const { stored, typed } = typeTogether(seed * 7919);
    const lines = stored.split("\n").map((line) => line.trim());
    assert.deepEqual(lines.filter(Boolean).toSorted(), typed.toSorted());
  }
});

test("edits of one answer are all kept", () => {
  assert.equal(merge("a b c", "x a b c z", "a B c"), "x a B c z");
  assert.equal(merge("one two three", "one three", "one two three four"), "one three four");
  // The answer to an earlier save was lost.
  assert.equal(merge("", "saved, and more", "saved"), "saved, and more");
  assert.equal(merge("the cat sat", "the dog sat", "the cow sat"), "the cow\n\ndog sat");
});
