// A view names what it needs while it is drawn. That is polled, and forgotten once nothing names it.

import { call, connection, sentenceOf, Unanswered } from "./api.js";
import { redraw } from "./redraw.js";

export const HEARTBEAT = "/api/setup";
export const ALERTS = "/api/alerts";
export const ONCE = Number.POSITIVE_INFINITY;
const USUAL_MS = 2000;
const RETRY_MS = 4000;
const LONGEST_RETRY_MS = 60_000;
const TICK_MS = 250;
const HEARTBEAT_PATIENCE_MS = 5000;
const PATIENCE_MS = 40_000;

/** @template T */
class Poll {
  /** @type {T | undefined} */
  data;
  /** @type {string | undefined} */
  error;
  everyMs = USUAL_MS;
  /** @type {unknown} */
  version;
  isWanted = true;
  isStale = true;
  #askedAt = 0;
  #retryMs = RETRY_MS;
  #isAsking = false;
  #text = "";
  /** @type {string | null} */
  #tag = null;

  /** @param {string} path */
  constructor(path) {
    this.path = path;
  }

  askIfDue() {
    const waitMs = this.error ? Math.min(this.everyMs, this.#retryMs) : this.everyMs;
    const isDue = this.isStale || performance.now() - this.#askedAt >= waitMs;
    const mayAsk = !connection.lostAt || this.path === HEARTBEAT;
    if (isDue && mayAsk && !this.#isAsking && !connection.needsToken) this.#ask();
  }

  async #ask() {
    const [text, error] = [this.#text, this.error];
    const isHeartbeat = this.path === HEARTBEAT;
    this.#isAsking = true;
    this.isStale = false;
    try {
      const answer = await call(this.path, {
        headers: this.#tag ? { "If-None-Match": this.#tag } : {},
        signal: AbortSignal.timeout(isHeartbeat ? HEARTBEAT_PATIENCE_MS : PATIENCE_MS),
      });
      if (answer && answer.text !== text) {
        this.data = JSON.parse(answer.text);
        [this.#text, this.#tag] = [answer.text, answer.tag];
      }
      this.error = undefined;
      if (isHeartbeat) noteGateway(true);
    } catch (failure) {
      this.error = sentenceOf(failure);
      if (isHeartbeat) noteGateway(!(failure instanceof Unanswered));
    }
    // A failed request may have reached a venue, so it is not retried quickly.
    this.#retryMs = error && this.error ? Math.min(2 * this.#retryMs, LONGEST_RETRY_MS) : RETRY_MS;
    this.#isAsking = false;
    this.#askedAt = performance.now();
    if (this.#text !== text || this.error !== error) redraw();
  }
}

/** @type {Map<string, Poll<any>>} */
const polls = new Map();

/**
 * @template T
 * @param {string} path
 * @param {number} [everyMs]
 * @param {unknown} [version] When it changes, the path is read again at once.
 * @returns {Resource<T>}
 */
export function watch(path, everyMs = USUAL_MS, version = undefined) {
  const poll = polls.get(path) ?? new Poll(path);
  polls.set(path, poll);
  poll.isStale ||= poll.version !== version;
  Object.assign(poll, { everyMs, version, isWanted: true });
  return poll;
}

/** Call after each drawing of the page. */
export function keepWatched() {
  for (const [path, poll] of polls) {
    if (poll.isWanted) poll.askIfDue();
    else polls.delete(path);
    poll.isWanted = false;
  }
}

/** Polls everything at once, so that the effect of a write shows without delay. */
export function refresh() {
  for (const poll of polls.values()) poll.isStale ||= poll.everyMs !== ONCE || !!poll.error;
  redraw();
}

/** @param {boolean} isThere */
function noteGateway(isThere) {
  if (isThere === !connection.lostAt) return;
  connection.lostAt = isThere ? null : new Date();
  refresh();
}

setInterval(() => {
  for (const poll of polls.values()) {
    // A hidden tab still counts alerts in its title, so it must also notice an outage's end.
    if (!document.hidden || poll.path === ALERTS || connection.lostAt) poll.askIfDue();
  }
}, TICK_MS);
