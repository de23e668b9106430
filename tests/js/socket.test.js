import assert from "node:assert/strict";
import { test } from "node:test";

import { keepOpen } from "../../static/site/socket.js";
import { watchRun } from "../../static/site/watch.js";

/** The sockets that the page opens, and a way to let time pass. */
function network({ mock }, answers = {}) {
  const sockets = [];
  mock.timers.enable({ apis: ["setTimeout"] });
  mock.method(globalThis, "fetch", async (url) => ({ status: answers[url] ?? 200 }));
  globalThis.location = { origin: "https://lab.example" };
  globalThis.WebSocket = class extends EventTarget {
    static OPEN = "open";
    sent = [];
    constructor(url) {
      super();
      sockets.push(Object.assign(this, { url }));
    }
    tell = (type, facts) => this.dispatchEvent(Object.assign(new Event(type), facts));
    open = () => this.tell((this.readyState = "open"));
    close = (reason) => this.tell((this.readyState = "close"), { reason });
    receive = (data) => this.tell("message", { data: data instanceof Blob ? data : JSON.stringify(data) });
    send = (text) => this.sent.push(text);
  };
  return { sockets, wait: () => mock.timers.tick(60_000) };
}

test("a lost socket is opened again, once for each loss, and the page is told why", (context) => {
  const { sockets, wait } = network(context);
  const told = [];
  keepOpen("rigs/3/console", { connection: (...news) => told.push(news) });
  sockets[0].close("The lab restarts.");
  assert.equal(sockets.length, 1);
  wait();
  sockets[1].open();
  wait();
  assert.deepEqual(told, [[false, "The lab restarts. This page keeps trying."], [true]]);
  assert.deepEqual(
    sockets.map(({ url }) => url),
    Array(2).fill("wss://lab.example/ws/rigs/3/console"),
  );
});

for (const [path, asked, status, words] of [
  ["runs/7", "/api/v1/runs/7", 401, /signed out/],
  ["runs/7", "/api/v1/runs/7", 404, /share has ended/],
  ["rigs/3/console", "/api/v1/rigs/3", 404, /access to this has ended/],
  ["runs/7", "/api/v1/runs/7", 502, /cannot be reached/],
]) {
  test(`${path} is lost, and the lab answers ${status}: the page has the real cause until it is over`, async (context) => {
    const { sockets, wait } = network(context, { [asked]: status });
    const told = [];
    keepOpen(path, { connection: (_connected, why) => told.push(why) });
    sockets[0].close();
    await new Promise(setImmediate);
    assert.match(told.at(-1), words);
    wait();
    sockets[1].close();
    assert.match(told.at(-1), words);
    wait();
    sockets[2].open();
    await new Promise(setImmediate);
    assert.equal(told.at(-1), undefined);
  });
}

test("a command given while the link is down is never sent", (context) => {
  const { sockets, wait } = network(context);
  const link = keepOpen("rigs/3/console", {});
  sockets[0].close();
  link.send({ type: "take" });
  wait();
  sockets[1].open();
  link.send({ type: "seen" });
  assert.deepEqual(
    sockets.map(({ sent }) => sent),
    [[], ['{"type":"seen"}']],
  );
});

test("a socket that the page closes between two tries stays closed", (context) => {
  const { sockets, wait } = network(context);
  const link = keepOpen("runs/7", {});
  sockets[0].close();
  link.close();
  wait();
  assert.equal(sockets.length, 1);
});

test("a run is followed across a lost link until it ends", (context) => {
  const { sockets, wait } = network(context);
  const seen = [];
  watchRun(7, { state: ({ state }) => seen.push(state), plane: (plane, { size }) => seen.push([plane, size]) });
  sockets[0].receive({ state: "queued" });
  sockets[0].close();
  wait();
  for (const data of [{ type: "plane", plane: 2 }, new Blob(["png"]), { state: "done" }]) sockets[1].receive(data);
  wait();
  assert.deepEqual(seen, ["queued", [2, 3], "done"]);
  assert.equal(sockets.length, 2);
});
