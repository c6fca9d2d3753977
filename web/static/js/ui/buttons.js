import { sentenceOf } from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/poll.js";
import { redraw } from "../core/redraw.js";
import { icon } from "./icons.js";
import { announce } from "./toast.js";

/** @type {Set<string>} */
const underWay = new Set();

/**
 * One that cannot be used is `aria-disabled`, since `disabled` would drop the keyboard's focus.
 * @param {Child} label
 * @param {() => unknown} act
 * @param {Props} [props]
 * @param {boolean} [takesRepeats] Whether the second click of a double click counts.
 */
export function button(label, act, props = {}, takesRepeats = true) {
  const onclick = (/** @type {Event} */ event) => {
    const isRepeat = event instanceof MouseEvent && event.detail > 1;
    if (!props["aria-disabled"] && (takesRepeats || !isRepeat)) act();
    redraw();
  };
  return h("button.button", { type: "button", ...props, onclick }, label);
}

/**
 * A button that asks the gateway for something, once at a time, and says what came of it.
 * @param {string} label
 * @param {() => Promise<unknown>} send
 * @param {Props & { done?: string }} [options] `key` tells apart buttons with one label.
 */
export function command(label, send, { done, ...props } = {}) {
  const name = `${label} ${props.key ?? ""}`;
  const isBusy = underWay.has(name);
  async function run() {
    underWay.add(name);
    try {
      await send();
      if (done) announce(done);
    } catch (error) {
      announce(sentenceOf(error), true);
    }
    underWay.delete(name);
    refresh();
  }
  const isOff = isBusy || !!props["aria-disabled"];
  return button(label, run, { ...props, "aria-busy": isBusy, "aria-disabled": isOff }, false);
}

/**
 * @template {string} T
 * @param {string} label
 * @param {readonly T[]} choices
 * @param {T} chosen
 * @param {(choice: T) => void} choose
 */
export const segmented = (label, choices, chosen, choose) =>
  h(
    "div.segmented",
    { role: "group", "aria-label": label },
    choices.map((each) => button(each, () => choose(each), { "aria-pressed": each === chosen })),
  );

/** @param {string} text @param {string} what */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    announce(`Copied ${what}.`);
  } catch {
    announce(`The browser would not copy ${what}; select it and copy it yourself.`, true);
  }
}

/** @param {string} text @param {string} what */
export const copyable = (text, what) =>
  h(
    "div.copyable",
    null,
    h("code", null, text),
    button(icon("copy"), () => copy(text, what), { class: "quiet", "aria-label": `Copy ${what}` }),
  );
