/** Calls the HTTP API as the signed-in person. */

/** @import { Call } from "./openapi.js" */

import { agreed } from "./asking.js";
import { labelled } from "./labels.js";

const CONFIRM = "Hololab-Confirm";

/** The person was shown what a call would do, and said no. Its message is empty, as there is nothing to tell. */
export class Declined extends Error {}

/** A random name that passes for a UUID. `crypto.randomUUID` is missing where the lab is served by plain HTTP. */
export const newKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(32)), (byte) => (byte % 16).toString(16)).join("");

/** The key of each request that may have arrived, though no answer came. @type {Map<string, string>} */
const unanswered = new Map();

/**
 * Sends a request with a key, so that the lab acts once if it is sent again. An error's `unsure` says that it may have.
 * @template T @param {unknown} what tells it from other requests @param {(headers: Record<string, string>) => Promise<T>} send
 */
export function once(what, send) {
  const name = JSON.stringify(what);
  const key = unanswered.get(name) ?? newKey();
  const again = unanswered.delete(name);
  return send({ "Idempotency-Key": key }).catch((error) => {
    error.unsure = again || error.status === 0 || error.status >= 500;
    if (error.unsure) unanswered.set(name, key);
    throw error;
  });
}

export class ApiError extends Error {
  /**
   * @param {number} status 0 if the lab could not be reached
   * @param {string} message fit to show as it is
   * @param {any} [body] the whole refusal
   */
  constructor(status, message, body = {}) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

/** For an answer that the lab's API did not write, such as a proxy's. @param {number} status */
function unexplained(status) {
  if (status === 413) return "That is too large to send to the lab.";
  if (status === 429) return "The lab has had too many requests. Wait a minute, then try again.";
  if (status > 500) return "The lab is not answering. Try again in a minute.";
  return `The lab could not do that (error ${status}). An operator will find the reason in the log.`;
}

/**
 * The raw answer, for files. Throws ApiError on a refusal or a lost connection. If the lab answers with a list of
 * consequences, the call is made again once the person has agreed to them.
 * @param {string} method
 * @param {string} path below /api/v1/
 * @param {object} [body] sent as JSON, unless it is FormData
 * @param {Record<string, string>} [headers]
 * @param {string} [question] the heading of those consequences
 * @returns {Promise<Response>}
 */
export async function request(method, path, body, headers = {}, question = "Go on?") {
  const token = document.querySelector('meta[name="csrf-token"]')?.getAttribute("content") ?? "";
  /** @type {RequestInit & {headers: Record<string, string>}} */
  const options = { method, headers: { "X-CSRFToken": token, [CONFIRM]: "ask", ...headers } };
  if (body instanceof FormData) {
    options.body = body;
  } else if (body !== undefined) {
    options.body = JSON.stringify(body);
    options.headers["Content-Type"] = "application/json";
  }
  const response = await fetch(`/api/v1/${path}`, options).catch(() => {
    throw new ApiError(0, "The lab cannot be reached. Check your connection.");
  });
  const digest = response.headers.get(CONFIRM);
  if (digest) {
    const { consequences } = await response.json();
    if (!(await agreed(question, consequences))) throw new Declined();
    return request(method, path, body, { ...headers, [CONFIRM]: digest }, question);
  }
  if (response.ok) return response;
  if (response.status === 401) throw new ApiError(401, "You are signed out. Reload the page to sign in again.");
  const refusal = await response.json().catch(() => ({}));
  const message = typeof refusal.detail === "string" ? refusal.detail : unexplained(response.status);
  throw new ApiError(response.status, refusal.fields ? labelled(refusal.fields).message : message, refusal);
}

/** @template M, P @template [C=Call] @typedef {C extends {method: M, path: infer Path} ? (P extends Path ? C : never) : never} CallAt */

/**
 * The answer's JSON, or null if it has no body. `npm run check` holds path, body and answer against the API's description.
 * @template {Call["method"]} M
 * @template {Extract<Call, {method: M}>["path"]} P
 * @template {CallAt<M, P>["body"]} B
 * @param {M} method
 * @param {P} path
 * @param {B & Record<Exclude<keyof B, keyof CallAt<M, P>["body"]>, never>} [body]
 * @param {Record<string, string>} [headers]
 * @returns {Promise<CallAt<M, P>["answer"]>}
 */
export const api = async (method, path, body, headers) => jsonOf(await request(method, path, body, headers));

/** @param {Response} response */
export const jsonOf = async (response) => JSON.parse((await response.text()) || "null");
