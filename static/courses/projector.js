/** Follows a team through the server's page, or a console through its socket, as a watcher only. */

import { keepFresh } from "../site/fresh.js";
import { find } from "../site/dom.js";
import { keepOpen } from "../site/socket.js";

const STALE_MS = 3000;

/** @param {HTMLImageElement} picture */
function watchConsole(picture) {
  const status = find("#console-status");
  const advice = [...status.childNodes];
  let stale = 0;
  const link = keepOpen(`rigs/${picture.dataset.rig}/console`, {
    picture(frame) {
      URL.revokeObjectURL(picture.src);
      Object.assign(picture, { src: URL.createObjectURL(frame), hidden: false });
      link.send({ type: "seen" });
    },
    connection(connected, words = "") {
      status.replaceChildren(...(connected ? advice : [words]));
    },
    message({ type, z_um, exposure_ms }) {
      if (type !== "frame") return;
      status.textContent = `Camera at ${z_um.toFixed(1)} µm along the beam · exposure ${Number(exposure_ms.toPrecision(3))} ms`;
      clearTimeout(stale);
      // An old frame must never pass for the bench as it is now.
      stale = window.setTimeout(() => {
        picture.hidden = true;
        status.textContent = "There is no live view.";
      }, STALE_MS + exposure_ms);
    },
  });
}

const follow = find("#follow", HTMLFormElement);
follow.addEventListener("change", () => follow.submit());
find("#full-screen").addEventListener("click", () => find("#stage").requestFullscreen());
const live = document.querySelector("#live");
if (live instanceof HTMLImageElement) watchConsole(live);
else keepFresh(700);
