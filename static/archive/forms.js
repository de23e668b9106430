/**
 * Forms that call the API. A form or its button says which call, as `data-call="POST bin/runs"`, where
 * `{name}` stands for a field. The page then reloads, unless `data-go` names another, or `data-open` the
 * address before the answer's id. `data-ask` is a question to confirm first.
 */

import { api } from "../site/api.js";
import { onCall, showError } from "../site/calling.js";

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
async function send(form, { call = "", go, open, compare }) {
  const fields = fieldsOf(form);
  if (compare !== undefined) {
    const runs = /** @type {string[]} */ (fields.runs);
    location.assign(`/runs/compare?${runs.map((id) => `run=${id}`).join("&")}`);
  } else {
    const [method, path] = call.replace(/\{(\w+)\}/, (_, name) => `${fields[name]}`).split(" ");
    const answer = await api(method, path, fields);
    if (go || open) location.assign(go ?? `${open}${answer.id}`);
    else location.reload();
  }
}

onCall(send, (form, error, button) => showError(button?.closest(".ticked") ?? form, error));
