// What has been typed is kept here until it is sent, so that no poll can overwrite it.

import { isTemporary, sentenceOf } from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/poll.js";
import { focusSoon, redraw } from "../core/redraw.js";
import { icon } from "./icons.js";
import { announce } from "./toast.js";

/**
 * @typedef {object} Field
 * @property {string} name As the API spells it, so that the API's complaint finds its field.
 * @property {string} label
 * @property {string} [stored] What it shows until something is typed.
 * @property {Child} [hint]
 * @property {string} [unit]
 * @property {[value: string, text: string][]} [options]
 * @property {number} [rows]
 * @property {boolean} [hidesLabel]
 * @property {Props} [props]
 * @property {(typed: string) => Promise<unknown>} [save] If given, it is saved on change.
 * A save that failed is tried again when the field is left, or by itself if the cause may pass.
 */

const SAVED_MS = 2500;
const RETRY_MS = 3000;

export class FieldError extends Error {
  /** @param {string} field @param {string} message */
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

export class Form {
  isBusy = false;
  /** @type {Map<string, string>} */
  #drafts = new Map();
  /** @type {Map<string, string>} */
  #errors = new Map();
  /** @type {Map<string, { typed: string, was: string }>} */
  #saved = new Map();
  /** @type {Map<string, string>} */
  #stored = new Map();
  /** The fields whose last save failed, each with the timer of its next try.
   * @type {Map<string, number | undefined>} */
  #unsaved = new Map();
  /** @type {Set<string>} */
  #typedSinceSent = new Set();

  /** @param {string} id */
  constructor(id) {
    this.id = id;
  }

  /** @param {string} name */
  value(name) {
    return this.#drafts.get(name) ?? this.#stored.get(name) ?? "";
  }

  /** @param {string} name */
  isEdited(name) {
    return this.value(name) !== (this.#stored.get(name) ?? "");
  }

  /** @param {string} name @param {string} typed */
  type(name, typed) {
    this.#drafts.set(name, typed);
    this.#typedSinceSent.add(name);
    this.#errors.delete(name);
    this.#saved.delete(name);
    this.#forgetFailure(name);
    redraw();
  }

  /** @param {string[]} names All of them, if none is named. */
  clear(...names) {
    for (const name of names.length ? names : [...this.#stored.keys()]) {
      this.#drafts.delete(name);
      this.#errors.delete(name);
      this.#forgetFailure(name);
    }
  }

  /** Clears what was sent, and keeps what was typed while the answer was awaited.
   * @param {string[]} names All of them, if none is named. */
  clearSent(...names) {
    for (const name of names.length ? names : [...this.#stored.keys()]) {
      if (!this.#typedSinceSent.has(name)) this.clear(name);
    }
  }

  /** @param {Field} field */
  field({ name, label, stored = "", hint, unit, options, rows, hidesLabel, props, save }) {
    const id = `${this.id}-${name}`;
    const [error, saved] = [this.#errors.get(name), this.#saved.get(name)];
    this.#stored.set(name, stored);
    // A saved draft stands in until the poll catches up, so the old value does not flash back.
    if (saved && (saved.was !== stored || saved.typed === stored)) this.#drafts.delete(name);
    const retry = () => save && this.#unsaved.has(name) && this.#save(name, label, save);
    const control = h(
      options ? "select" : rows ? "textarea" : "input",
      {
        id,
        rows,
        autocomplete: "off",
        value: this.value(name),
        "aria-invalid": !!error,
        "aria-describedby": `${id}-about`,
        oninput: (/** @type {Typed} */ event) => this.type(name, event.target.value),
        onchange: save && (() => this.#save(name, label, save)),
        onblur: save && retry,
        onkeydown:
          save && ((/** @type {KeyboardEvent} */ { key }) => void (key === "Enter" && retry())),
        ...props,
      },
      options?.map(([value, text]) => h("option", { key: value, value }, text)),
    );
    return h(
      "div.field",
      { key: name },
      h(
        "div.field-head",
        { class: hidesLabel ? "unseen" : null },
        h("label", { for: id }, label),
        h("span.saved", { role: "status" }, saved && [icon("check"), "Saved"]),
      ),
      h("div.control", null, control, unit && h("span.unit", null, unit)),
      h("div", { id: `${id}-about` }, error ? problem(error) : hint && h("p.note", null, hint)),
    );
  }

  /**
   * @param {() => unknown} send
   * @param {Props & { blames?: string }} options `blames` is the field for an error that names none.
   * @param {Child[]} children
   */
  element(send, { blames = "", ...props }, ...children) {
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.submit(send, blames);
    };
    const error = this.#errors.get("");
    return h("form", { ...props, novalidate: true, onsubmit }, children, error && problem(error));
  }

  /** @param {Child} label @param {string} [look] */
  submitButton(label, look = "primary") {
    const state = { "aria-busy": this.isBusy, "aria-disabled": this.isBusy };
    return h("button.button", { type: "submit", class: look, ...state }, label);
  }

  /** @param {() => unknown} send @param {string} [blames] */
  async submit(send, blames = "") {
    if (this.isBusy) return;
    this.isBusy = true;
    this.#errors.clear();
    this.#typedSinceSent.clear();
    const focused = document.activeElement;
    redraw();
    try {
      await send();
    } catch (error) {
      const said = sentenceOf(error);
      const named = [...this.#stored.keys()].find((name) => said.includes(`${name}: `));
      const name = error instanceof FieldError ? error.field : (named ?? blames);
      this.#errors.set(name, plainly(said));
      if (document.activeElement === focused) focusSoon(`${this.id}-${name}`);
    }
    this.isBusy = false;
    refresh();
  }

  /** @param {string} name @param {string} label @param {(typed: string) => Promise<unknown>} save */
  async #save(name, label, save) {
    const [typed, was] = [this.value(name), this.#stored.get(name) ?? ""];
    const isOnPage = () => !!document.getElementById(`${this.id}-${name}`);
    this.#forgetFailure(name);
    try {
      await save(typed.trim());
      if (this.value(name) === typed) this.#noteSaved(name, { typed, was });
    } catch (error) {
      if (this.value(name) !== typed) return;
      const said = plainly(sentenceOf(error));
      // Off the page nobody would see a limit change, so it is dropped aloud and not tried again.
      const giveUp = () => {
        this.clear(name);
        announce(`“${label}” was not saved. ${said}`, true);
      };
      const again = () => (isOnPage() ? this.#save(name, label, save) : giveUp());
      const willRetry = isTemporary(error);
      this.#errors.set(name, willRetry ? `Not saved yet; trying again. ${said}` : said);
      this.#unsaved.set(name, willRetry ? setTimeout(again, RETRY_MS) : undefined);
      if (!isOnPage()) giveUp();
    }
    refresh();
  }

  /** @param {string} name */
  #forgetFailure(name) {
    clearTimeout(this.#unsaved.get(name));
    this.#unsaved.delete(name);
  }

  /** @param {string} name @param {{ typed: string, was: string }} saved */
  #noteSaved(name, saved) {
    this.#saved.set(name, saved);
    this.#errors.delete(name);
    // A blank may restore the very value that was there, and then no poll brings a change.
    setTimeout(() => {
      if (this.#saved.get(name) !== saved) return;
      this.#saved.delete(name);
      this.#drafts.delete(name);
      redraw();
    }, SAVED_MS);
  }
}

/** @param {string} text */
const problem = (text) => h("p.problem", { role: "alert" }, icon("warning"), h("span", null, text));

/** Shortens "The body is invalid (turns: too many)." to "Too many." @param {string} said */
function plainly(said) {
  const cause = /^The \w+ is invalid \((?:\w+: )?(.*)\)\.$/s.exec(said)?.[1];
  return cause ? `${cause.replace(/^(it|input)\b/i, "It")}.` : said;
}

/** Parses a percentage as a share. A blank is null. @param {string} text @param {string} field */
export function chanceIn(text, field) {
  const typed = text.trim();
  const figure = numberIn(typed.replace(/(?<=\d) ?%$/, ""), field);
  if (figure === null) return null;
  if (figure < 0 || figure > 100) throw new FieldError(field, "Enter 0 to 100.");
  // It goes on the record for good, so 0.55 is not taken for either of its meanings.
  if (figure > 0 && figure < 1 && !typed.endsWith("%")) {
    const likelier = Number((100 * figure).toFixed(4));
    throw new FieldError(field, `Write ${likelier}%, or ${figure}% if that is what you mean.`);
  }
  return Number((figure / 100).toFixed(8));
}

/** Parses a typed value. A blank is null. @param {string} typed @param {string} [field] */
export function numberIn(typed, field = "") {
  if (!typed.trim()) return null;
  if (!/^-?(\d+\.?\d*|\.\d+)$/.test(typed.trim())) {
    throw new FieldError(field, "Enter a number, such as 12.5.");
  }
  return Number(typed);
}
