// Asking about a finished duel, and the answers so far.

import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { cost, moment } from "../../core/format.js";
import { Form } from "../../ui/form.js";
import { card, notice } from "../../ui/parts.js";
import { cited } from "./brief.js";

let [form, formFor] = [new Form("ask"), ""];

/** @param {Api.DuelReport} duel */
export function questions({ duel_id, status, baseline, questions: answered }) {
  if (status !== "done" || baseline) return null;
  if (formFor !== duel_id) [form, formFor] = [new Form("ask"), duel_id];
  const asking = form;
  async function ask() {
    await post("/api/ask-duel", { duel_id, question: asking.value("question") });
    asking.clearSent();
  }
  return card(
    {
      title: "Ask about it",
      note: "It may search once. The verdict and the record do not change.",
    },
    answered.map(answer),
    form.element(
      ask,
      { class: "stack tight", blames: "question" },
      form.field({
        name: "question",
        label: "Your question",
        hidesLabel: true,
        props: { placeholder: "What could prove it wrong?", maxlength: 1000 },
      }),
      h("div.row", null, form.submitButton("Ask", "small")),
    ),
  );
}

/** @param {Api.AnsweredQuestion} asked */
function answer(asked) {
  const { searched_for, search_problem, cost_usd } = asked;
  const paid = cost_usd === null ? "cost unknown" : cost(cost_usd);
  return h(
    "div.stack.tight.answer",
    { key: asked.id },
    h("p.prose.quoted", null, h("strong", null, asked.question)),
    h("p.prose.quoted", null, asked.answer),
    asked.citations.length > 0 && h("p.note", null, cited(asked.citations)),
    search_problem && notice("warn", `Search: ${search_problem}`),
    h(
      "p.note",
      null,
      [moment(asked.asked_at), paid, searched_for && `search: ${searched_for}`]
        .filter(Boolean)
        .join(" · "),
    ),
  );
}
