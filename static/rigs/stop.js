/**
 * Sends the emergency stop at every press. As an ordinary form it would wait for the page's other scripts and for the
 * answer to an earlier press, and its key against acting twice needs the lab's cache. Stopping twice does no harm.
 */

import { api } from "../site/api.js";
import { find } from "../site/dom.js";
import { showError } from "../site/refusal.js";
import { toast } from "../site/toast.js";

const UNHEARD = "The emergency stop is on, but the rig is offline. It stays stopped when it connects again.";

document.addEventListener("click", async (event) => {
  const form = event.target instanceof Element && event.target.closest(".stop-bar .stop")?.closest("form");
  if (!form) return;
  event.preventDefault();
  showError(form);
  try {
    // The page's own token is out of date if the person has signed in again in another tab.
    const token = /(?:^|; )csrftoken=(\w+)/.exec(document.cookie)?.[1] ?? "";
    const rig = await api("POST", `rigs/${Number(form.dataset.rig)}/stop`, undefined, { "X-CSRFToken": token });
    toast(rig.online ? "The emergency stop is on." : UNHEARD);
  } catch (error) {
    const reason = /** @type {Error} */ (error).message;
    showError(form, new Error(`The rig may still be running. Press again, or stop it at the bench. ${reason}`));
  }
});

/**
 * A modal dialog puts the rest of the page out of reach, so it gets a copy of the stop in the same place.
 * @param {HTMLDialogElement} dialog
 */
function keepInReach(dialog) {
  dialog.querySelector(".stop-copy")?.remove();
  const stop = document.querySelector(".stop-bar .stop");
  if (!stop || !dialog.matches(":modal")) return;
  const copy = /** @type {HTMLButtonElement} */ (stop.cloneNode(true));
  const { top, right } = stop.getBoundingClientRect();
  copy.classList.add("stop-copy");
  Object.assign(copy.style, { top: `${top}px`, right: `${document.documentElement.clientWidth - right}px` });
  copy.addEventListener("click", () => {
    // The answer to the stop would be hidden behind the dialog.
    dialog.close();
    find(".stop-bar .stop").click();
  });
  dialog.append(copy);
}

const keepAllInReach = () => document.querySelectorAll("dialog").forEach(keepInReach);
new MutationObserver(keepAllInReach).observe(document.body, { subtree: true, attributeFilter: ["open"] });
addEventListener("resize", keepAllInReach);
keepAllInReach();
