/** Sharing with named people and groups. */

import { api } from "../../site/api.js";
import { element, find } from "../../site/dom.js";
import { attempt, onSubmit, valuesOf } from "../forms.js";
import { opened } from "../opened.js";
import { save, stored } from "../saving/autosave.js";
import { openDialog } from "./proposal.js";

const path = () => `designs/${stored.id}/shares`;

/** @param {{id: number, email: string | null, group: string | null, may_edit: boolean}[]} shares */
function list(shares) {
  const entries = shares.map(({ id, email, group, may_edit }) => {
    const who = email ?? group;
    const remove = element(
      "button",
      { type: "button", className: "quiet", ariaLabel: `Remove ${who}` },
      "Remove",
    );
    remove.addEventListener("click", () => attempt(async () => list(await api("DELETE", `${path()}/${id}`))));
    return element("li", { className: "row spread" }, `${who} may ${may_edit ? "edit" : "view"}`, remove);
  });
  const nobody = element("li", { className: "muted" }, "You have not shared this design.");
  find("#shares").replaceChildren(...(entries.length ? entries : [nobody]));
}

export async function openSharing() {
  await save();
  if (!stored.mayManage) throw new Error(`Only its owner, ${opened.owner}, can share this design.`);
  list(await api("GET", path()));
  openDialog("#share");
}

onSubmit("#share form", async (form) => {
  const { email, group, right } = valuesOf(form);
  list(await api("POST", path(), { email, group: group ? Number(group) : null, may_edit: right === "edit" }));
  form.reset();
});
