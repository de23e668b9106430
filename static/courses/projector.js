/** Follows a team through the server's page, or a console through its socket, as a watcher only. */

import { keepFresh } from "../report/fresh.js";
import { find } from "../site/dom.js";

const RETRY_MS = 2000;
const STALE_MS = 3000;

/** @param {HTMLImageElement} picture */
function watchConsole(picture) {
  const status = find("#console-status");
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/rigs/${picture.dataset.rig}/console`);
  let stale = 0;
  socket.addEventListener("message", ({ data }) => {
    if (data instanceof Blob) {
      URL.revokeObjectURL(picture.src);
      Object.assign(picture, { src: URL.createObjectURL(data), hidden: false });
      socket.send(JSON.stringify({ type: "seen" }));
      return;
    }
    const message = JSON.parse(data);
    if (message.type !== "frame") return;
    status.textContent = `Stage at ${message.z_um.toFixed(1)} µm · ${Number(message.exposure_ms.toPrecision(3))} ms`;
    clearTimeout(stale);
    // An old frame must never pass for the bench as it is now.
    stale = window.setTimeout(() => {
      picture.hidden = true;
      status.textContent = "No live view.";
    }, STALE_MS + message.exposure_ms);
  });
  socket.addEventListener("close", () => setTimeout(() => watchConsole(picture), RETRY_MS));
}

const follow = find("#follow", HTMLFormElement);
follow.addEventListener("change", () => follow.submit());
find("#full-screen").addEventListener("click", () => find("#stage").requestFullscreen());
const live = document.querySelector("#live");
if (live instanceof HTMLImageElement) watchConsole(live);
else keepFresh(700);
