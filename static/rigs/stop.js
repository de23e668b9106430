/**
 * Sends the emergency stop at every press. As an ordinary form it would wait for the page's other scripts and for the
 * answer to an earlier press, and its key against acting twice needs the lab's cache. Stopping twice does no harm.
 */

import { api } from "../site/api.js";
import { showError } from "../site/refusal.js";
import { toast } from "../site/toast.js";

const UNHEARD = "The emergency stop is on, but the rig is offline. It stays stopped when it connects again.";

document.addEventListener("click", async (event) => {
  const form = event.target instanceof Element && event.target.closest(".stop-bar button")?.closest("form");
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
