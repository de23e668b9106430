/** What the archive's forms send, where that is more than their fields. */

import { find } from "../site/dom.js";
import { hooks } from "../site/forms.js";

/** @param {string} id */
const fieldsOf = (id) => new FormData(find(`#${id}`, HTMLFormElement));

hooks.bodies.tagging = async () => ({ tags: `${fieldsOf("tagging").get("tags")}`.split(",").map((tag) => tag.trim()) });

hooks.bodies.ticked = async () => {
  const runs = fieldsOf("ticked").getAll("run");
  if (!runs.length) throw new Error("Tick some runs first.");
  return { runs };
};

document.getElementById("collect")?.addEventListener("click", () => {
  find("#collect").dataset.call = `POST collections/${find("#collection", HTMLSelectElement).value}/runs`;
});
