/** Sharing with named people and groups. */

import { api } from "../../site/api.js";
import { element, find } from "../../site/dom.js";
import { showError } from "../../site/refusal.js";
import { opened } from "../opened.js";
import { saver } from "../saving/autosave.js";
import { openDialog } from "./proposal.js";

const adding = find("#share-with", HTMLFormElement);

/** @param {import("../../site/openapi.js").ShareRow[]} shares */
function list(shares) {
  const entries = shares.map(({ id, email, group, may_edit }) => {
    const who = email ?? group;
    const remove = element("button", { className: "quiet", ariaLabel: `Remove ${who}` }, "Remove");
    const form = element("form", { className: "row spread" }, `${who} may ${may_edit ? "edit" : "view"}`, remove);
    form.dataset.call = `DELETE ${saver.path}/shares/${id}`;
    form.setAttribute("data-then", "stay");
    return element("li", {}, form);
  });
  const nobody = element("li", { className: "muted" }, "You have not shared this design.");
  find("#shares").replaceChildren(...(entries.length ? entries : [nobody]));
}

export async function openSharing() {
  await saver.save();
  if (!saver.stored.mayManage) throw new Error(`Only its owner, ${opened.owner}, can share this design.`);
  adding.dataset.call = `POST ${saver.path}/shares`;
  showError(adding);
  find("#share .copy input", HTMLInputElement).value = `${location.origin}/designs/${saver.stored.id}`;
  list(await api("GET", `${saver.path}/shares`));
  openDialog("#share");
}

find("#share").addEventListener("answered", (event) => list(/** @type {CustomEvent} */ (event).detail));
adding.addEventListener("answered", () => adding.reset());
