// The model in use and how to connect one, the paper bets' limits, and every setting in force.

import { h } from "../../core/dom.js";
import { watch } from "../../core/poll.js";
import { manager, setup } from "../../core/state.js";
import { modelOf } from "../../dock/connection.js";
import { openDock } from "../../dock/dock.js";
import { button, copyable } from "../../ui/buttons.js";
import { Form } from "../../ui/form.js";
import { card, code, disclosure, facts, notice, when } from "../../ui/parts.js";
import { paperBets } from "./paper-bets.js";

const form = new Form("model");

export const settings = () => when(setup(), (how) => [model(how), paperBets(), inForce(how)]);

/** @param {Api.Setup} how */
function model(how) {
  const assistant = manager().data?.llmManager.config;
  return card(
    { title: how.baseline ? "Connect a model" : "Model" },
    how.baseline
      ? [
          notice(
            "warn",
            "Duels run as “baseline, no model”: they only restate a market's own figures.",
          ),
          howToConnect(how),
        ]
      : [
          how.models
            ? notice("good", `Duels use ${how.models}.`)
            : notice("plain", "Duels are switched off."),
          disclosure("Connect another model", howToConnect(how)),
        ],
    h(
      "div.row.apart.ruled",
      null,
      h(
        "div",
        null,
        h("strong", null, "The assistant's model"),
        h("p.note", null, assistant && modelOf(assistant)),
      ),
      button("Choose its model", () => openDock("Connection")),
    ),
  );
}

/** @param {Api.Setup} how */
function howToConnect({ providers, home }) {
  const chooser = form.field({
    name: "provider",
    label: "Choose a provider",
    stored: providers[0]?.id,
    options: providers.map(({ id, name }) => [id, name]),
  });
  const provider = providers.find(({ id }) => id === form.value("provider"));
  const yours = provider?.is_local ? "your server's address" : "your own key";
  return h(
    "ol.steps",
    null,
    h("li", null, chooser),
    h(
      "li",
      null,
      h(
        "p",
        null,
        "Open this file in a text editor, or create it. The dot in its name may hide it.",
      ),
      copyable(`${home}/.env.local`, "the file's path"),
    ),
    h(
      "li",
      null,
      h("p", null, `Add this line, with ${yours}, and save it.`),
      provider && copyable(`${provider.setting}=${provider.example}`, "the line"),
    ),
    h("li", null, h("p", null, "In the terminal where Oddsmesh is running, press Ctrl-C.")),
    h("li", null, h("p", null, "Run ", code("mesh start"), " there, and reload this page.")),
  );
}

/** @param {Api.Setup} how */
function inForce({ home }) {
  /** @type {Resource<Api.SettingsList>} */
  const list = watch("/api/setup/settings", 10_000);
  /** @param {Api.SettingInForce[]} some */
  const listed = (some) =>
    facts(
      some.map(({ name, value, is_secret }) => [
        name,
        is_secret ? "Secret" : value === null ? "Not set" : code(value),
      ]),
    );
  return card(
    {
      title: "Settings in force",
      note: [
        "To change one, write NAME=value in ",
        code(`${home}/.env.local`),
        ". A lower limit holds at once; anything else holds from the next start. A variable in your shell wins over the file.",
      ],
    },
    when(list, ({ settings }) => {
      const changed = settings.filter(({ is_default }) => !is_default);
      const usual = settings.filter(({ is_default }) => is_default);
      return [
        disclosure(`${changed.length} that you have set`, listed(changed)),
        disclosure(`${usual.length} at their defaults`, listed(usual)),
      ];
    }),
  );
}
