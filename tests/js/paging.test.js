import assert from "node:assert/strict";
import { test } from "node:test";

import { allPages } from "../../static/editor/paging.js";

test("a list is read to its end, however few items the lab gives in one page", async () => {
  const all = Array.from({ length: 250 }, (_, index) => index);
  const page = async (query) => {
    const offset = Number(new URLSearchParams(query).get("offset"));
    return { items: all.slice(offset, offset + 100), count: all.length };
  };
  assert.deepEqual(await allPages(page), all);
});
