/** Sends an archive, and opens what it became. */

import { api, newKey } from "../site/api.js";
import { find } from "../site/dom.js";

const TOO_LARGE =
  "This file is too large. Ask an operator to raise HOLOLAB_IMPORT_MB, or export its runs as smaller collections.";
const NO_ANSWER = "The lab did not answer. Press Import again: nothing is imported twice.";

const form = find("#import", HTMLFormElement);
const button = find("#import button", HTMLButtonElement);
const progress = find("#import progress", HTMLProgressElement);
const [activity, trouble] = [find("#status"), find("#trouble")];

/** One for each choice of a file, so that sending it again after a lost answer imports nothing twice. */
let key = newKey();
let unanswered = false;
form.addEventListener("change", () => {
  key = newKey();
  unanswered = false;
});

/** @param {string} doing empty once there is nothing to wait for */
function show(doing, refusal = "") {
  activity.textContent = doing;
  trouble.textContent = refusal;
  unanswered ||= refusal === NO_ANSWER;
  button.disabled = Boolean(doing);
  progress.hidden = !doing;
}

/** @param {{runs: number[], collections: number[]}} imported */
function pageOf({ runs, collections }) {
  if (runs.length === 1) return `/runs/${runs[0]}`;
  if (collections.length === 1) return `/collections/${collections[0]}`;
  return runs.length ? "/runs" : "/designs";
}

/** @param {XMLHttpRequest} request */
function refusalOf({ status, response }) {
  if (status === 413) return TOO_LARGE;
  if (status >= 500 || !response?.detail) return NO_ANSWER;
  if (status === 409 && unanswered) return `${response.detail} If the first try arrived, its runs are under Runs.`;
  return `Nothing was imported. ${response.detail}`;
}

/**
 * `fetch` tells nothing of an upload's progress.
 * @param {FormData} body
 */
function send(body) {
  const request = new XMLHttpRequest();
  request.open("POST", "/api/v1/archives");
  request.responseType = "json";
  const token = document.querySelector('meta[name="csrf-token"]')?.getAttribute("content");
  request.setRequestHeader("X-CSRFToken", token ?? "");
  request.setRequestHeader("Idempotency-Key", key);
  request.upload.addEventListener("progress", (event) => {
    progress.value = event.loaded / event.total;
  });
  request.upload.addEventListener("load", () => {
    progress.removeAttribute("value");
    show("Checking every file.");
  });
  request.addEventListener("error", () => show("", NO_ANSWER));
  request.addEventListener("load", () => {
    if (request.status === 200) location.assign(pageOf(request.response));
    else show("", refusalOf(request));
  });
  request.send(body);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const body = new FormData(form);
  if (/** @type {File} */ (body.get("file")).size >= Number(form.dataset.largest)) {
    show("", TOO_LARGE);
    return;
  }
  show("Sending the archive.");
  // Someone who is signed out learns it before the upload, which the lab would only refuse as too large.
  api("GET", "me").then(
    () => send(body),
    (error) => show("", error.message),
  );
});

// The browser's Back button may bring the page back as it was left, with Import switched off.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
