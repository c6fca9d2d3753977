// Which model the co-manager talks to. A key is sent once, and never comes back.

import { h } from "../core/dom.js";
import { setup } from "../core/state.js";
import { command } from "../ui/buttons.js";
import { Form } from "../ui/form.js";
import { announce } from "../ui/toast.js";
import { tell } from "./llm.js";

const DETAILS = ["model", "endpointUrl", "apiKey"];
const form = new Form("connection");

/** @param {Api.ConfigView} config */
export function modelOf({ activeProvider, providers }) {
  const active = providers[activeProvider];
  return active?.enabled ? `${activeProvider}:${active.model}` : "No model: it answers from rules";
}

/** @param {Api.ConfigView} config */
export function connectionForm(config) {
  const chooser = form.field({
    name: "activeProvider",
    label: "Provider",
    stored: config.activeProvider,
    options: (setup().data?.providers ?? []).map(({ id, name }) => [id, name]),
    props: { onchange: () => form.clear(...DETAILS) },
  });
  const id = form.value("activeProvider");
  const provider = config.providers[id];
  const change = (/** @type {object} */ values) => tell("config", { providers: { [id]: values } });
  async function connect() {
    // An address is shown without its secrets, so one that was not edited must not be sent back.
    const edited = DETAILS.filter((name) => form.isEdited(name));
    const values = Object.fromEntries(edited.map((name) => [name, form.value(name).trim()]));
    await tell("config", { activeProvider: id, providers: { [id]: { enabled: true, ...values } } });
    form.clearSent();
    announce("Saved. The next message goes to this model.");
  }
  const keyHint = provider?.apiKeyConfigured
    ? `A key is stored (${provider.apiKeyPreview}). Leave this blank to keep it.`
    : "It is stored on the mesh's machine, and never shown again.";
  return [
    form.element(
      connect,
      { class: "stack" },
      chooser,
      form.field({ name: "model", label: "Model", stored: provider?.model }),
      form.field({ name: "endpointUrl", label: "Address", stored: provider?.endpointUrl }),
      form.field({ name: "apiKey", label: "API key", hint: keyHint, props: { type: "password" } }),
      h(
        "div.row",
        null,
        form.submitButton("Connect"),
        provider?.enabled &&
          command("Disconnect", () => change({ enabled: false }), { done: "Disconnected." }),
        provider?.apiKeyConfigured &&
          command("Forget key", () => change({ clearApiKey: true }), { done: "The key is gone." }),
      ),
    ),
    h(
      "div.stack.tight.ruled",
      null,
      h("p.note", null, "Running Ollama or another model server on the mesh's machine?"),
      command("Find a local model", () => tell("autodetect").then(() => form.clear()), {
        done: "Connected to the first model found.",
      }),
    ),
  ];
}
