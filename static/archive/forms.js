/**
 * Forms that call the API. A form or its button says which call, as `data-call="POST bin/runs"`, where
 * `{name}` stands for a field. The page then reloads, unless `data-go` names another, or `data-open` the
 * address before the answer's id. `data-ask` is a question to confirm first.
 */

import { api } from "../site/api.js";
import { agreed } from "../site/asking.js";
import { element } from "../site/dom.js";

/** @param {HTMLFormElement} form */
function fieldsOf(form) {
  const data = new FormData(form);
  /** @type {Record<string, unknown>} */
  const fields = Object.fromEntries([...data].filter(([, value]) => value !== ""));
  if (data.has("tags")) fields.tags = `${data.get("tags")}`.split(",").map((tag) => tag.trim());
  if (form.querySelector('[name="runs"]')) {
    if (!data.has("runs")) throw new Error("Tick some runs first.");
    fields.runs = data.getAll("runs");
  }
  return fields;
}

/**
 * @param {HTMLFormElement} form
 * @param {DOMStringMap} options
 */
async function send(form, { call = "", ask, go, open, compare }) {
  const fields = fieldsOf(form);
  if (compare !== undefined) {
    const runs = /** @type {string[]} */ (fields.runs);
    location.assign(`/runs/compare?${runs.map((id) => `run=${id}`).join("&")}`);
  } else if (!ask || (await agreed(ask))) {
    const [method, path] = call.replace(/\{(\w+)\}/, (_, name) => `${fields[name]}`).split(" ");
    const answer = await api(method, path, fields);
    if (go || open) location.assign(go ?? `${open}${answer.id}`);
    else location.reload();
  }
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const options = { ...form.dataset, ...event.submitter?.dataset };
  if (!("call" in options || "compare" in options)) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.querySelector(".notice.error")?.remove();
  form.ariaBusy = "true";
  await send(form, options).catch((error) => {
    const notice = element("p", { className: "notice error", role: "alert" }, error.message);
    (event.submitter?.closest(".ticked") ?? form).append(notice);
  });
  form.ariaBusy = null;
});
