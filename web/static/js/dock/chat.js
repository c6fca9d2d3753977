import { h } from "../core/dom.js";
import { clock } from "../core/format.js";
import { button, command } from "../ui/buttons.js";
import { FieldError, Form } from "../ui/form.js";
import { empty, notice } from "../ui/parts.js";
import { withLabels } from "../views/collider/setting-names.js";
import { tell } from "./llm.js";
import { proposalCard } from "./proposal.js";

const OPENERS = ["What is the planner doing?", "Explain the latest duel"];
const form = new Form("chat");

async function send() {
  const message = form.value("message");
  if (!message.trim()) throw new FieldError("message", "Write a message first.");
  form.clear();
  try {
    await tell("chat", { message });
  } catch (error) {
    if (!form.value("message")) form.type("message", message);
    throw error;
  }
}

/** @param {KeyboardEvent} event */
function sendOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.submit(send, "message");
}

/** @param {Api.Conversation} talk */
export function chat({ history, pendingActions, busy, lastError }) {
  /** Orders the chat so that a model's proposals follow its reply, though they are stored first. */
  function timeOf(/** @type {Api.Said | Api.Proposal} */ each) {
    const next = history.find(({ createdAt }) => createdAt >= each.createdAt);
    return !("role" in each) && next?.role === "assistant" ? next.createdAt : each.createdAt;
  }
  const thread = [...history, ...pendingActions.filter((each) => !each.hiddenAt)]
    .sort((a, b) => timeOf(a).localeCompare(timeOf(b)))
    .map((each) => ("role" in each ? bubble(each) : proposalCard(each)));
  return [
    h(
      "div.pane.thread",
      { tabindex: 0, role: "log", "aria-label": "Conversation" },
      h(
        "div.stack.tight",
        null,
        thread.length === 0 && invitation(),
        thread,
        (busy || form.isBusy) && h("p.thinking", null, "Thinking"),
        lastError && notice("bad", lastError),
      ),
    ),
    form.element(
      send,
      { class: "composer", blames: "message" },
      form.field({
        name: "message",
        label: "Message",
        hidesLabel: true,
        rows: 2,
        props: { placeholder: "Ask, or say what to change", onkeydown: sendOnEnter },
      }),
      h(
        "div.row.apart",
        null,
        command("Clear chat", () => tell("clear-chat"), { class: "quiet small" }),
        form.submitButton("Send"),
      ),
    ),
  ];
}

/** @param {Api.Said} said */
const bubble = ({ id, role, content, ruleBased, createdAt }) =>
  h(
    "div.bubble",
    { key: id, class: role },
    h(
      "span.note",
      null,
      role === "user" ? "You" : ruleBased ? "Rules, no model" : "Co-manager",
      ` · ${clock(createdAt)}`,
    ),
    h("p.prose", null, role === "user" ? content : withLabels(content)),
  );

function invitation() {
  const opener = (/** @type {string} */ text) =>
    button(text, () => {
      form.type("message", text);
      form.submit(send, "message");
    });
  return empty(
    "Ask about either desk",
    "It explains what it sees and proposes changes. Nothing changes until you apply one.",
    h("div.stack.tight", null, OPENERS.map(opener)),
  );
}
