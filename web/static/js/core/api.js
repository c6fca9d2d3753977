// Calls to the gateway, and what they show of the connection to it.

import { remembered } from "./preferences.js";
import { redraw } from "./redraw.js";

export const token = remembered("token", "sessionStorage");

/** @type {{ lostAt: Date | null, needsToken: boolean }} */
export const connection = { lostAt: null, needsToken: false };

/**
 * Resolves to null for a 304. Rejects with a sentence for the operator.
 * @param {string} path
 * @param {RequestInit & { headers?: Record<string, string> }} options
 * @returns {Promise<{ text: string, tag: string | null } | null>}
 */
export async function call(path, options) {
  const bearer = token.get();
  const headers = { ...options.headers, ...(bearer && { Authorization: `Bearer ${bearer}` }) };
  let response;
  let text;
  try {
    response = await fetch(path, { ...options, headers, cache: "no-store" });
    text = await response.text();
  } catch {
    const doubt = options.method ? ", so this may or may not have been done" : "";
    throw new Unanswered(`Oddsmesh did not answer${doubt}.`);
  }
  if (response.status === 401 && bearer === token.get()) {
    connection.needsToken = true;
    redraw();
  }
  if (response.status === 304) return null;
  if (!response.ok) {
    const Failure = response.status >= 500 ? Unavailable : Refused;
    const reply = replyIn(text);
    throw new Failure(reply.error ?? `Oddsmesh answered with error ${response.status}.`, reply);
  }
  return { text, tag: response.headers.get("ETag") };
}

/** @typedef {Partial<Api.Error> & { guess?: { question: string, columns: string[] } }} ErrorReply */

export class Refused extends Error {
  /** @param {string} sentence @param {ErrorReply} [reply] */
  constructor(sentence, reply = {}) {
    super(sentence);
    this.reply = reply;
  }
}

class Unavailable extends Refused {}

export class Unanswered extends Unavailable {}

/** Whether the same request may succeed later. @param {unknown} error @returns {boolean} */
export const isTemporary = (error) =>
  error instanceof Unavailable || (error instanceof Error && isTemporary(error.cause));

/** @param {string} text @returns {ErrorReply} */
function replyIn(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

/** @template T @param {string} path @param {RequestInit} [options] @returns {Promise<T>} */
export async function ask(path, options = {}) {
  const answer = await call(path, { ...options, headers: { "Content-Type": "application/json" } });
  return JSON.parse(answer?.text ?? "null");
}

/** @template T @param {string} path @param {object} [body] @returns {Promise<T>} */
export const post = (path, body = {}) => ask(path, { method: "POST", body: JSON.stringify(body) });

/** @param {string} path */
export const remove = (path) => ask(path, { method: "DELETE" });

/** @param {string} path @param {Record<string, string | number | null | undefined>} values */
export function withQuery(path, values) {
  const given = Object.entries(values).filter(([, value]) => (value ?? "") !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length ? `${path}?${query}` : path;
}

// `crypto.randomUUID` is missing from a page that is served over plain HTTP.
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

/** @param {unknown} error */
export const sentenceOf = (error) => (error instanceof Error ? error.message : String(error));
