import { connection, token } from "../core/api.js";
import { h } from "../core/dom.js";
import { FieldError, Form } from "../ui/form.js";
import { code } from "../ui/parts.js";

const form = new Form("gate");

async function unlock() {
  const typed = form.value("token").trim();
  if (!/^[!-~]+$/.test(typed)) throw new FieldError("token", "Enter the token. It has no spaces.");
  const answer = await fetch("/api/setup", { headers: { Authorization: `Bearer ${typed}` } });
  if (!answer.ok) throw new FieldError("token", "That is not this monitor's token.");
  token.set(typed);
  connection.needsToken = false;
  form.clear();
}

/** Takes the token from a link that `mesh start` printed, and out of the address bar. */
export function adoptLinkedToken() {
  const linked = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!linked) return;
  token.set(linked);
  connection.needsToken = false;
  history.replaceState(null, "", location.pathname);
}

export const tokenGate = () =>
  h(
    "main.gate",
    null,
    form.element(
      unlock,
      { class: "card" },
      h("img", { src: "/static/icon.svg", alt: "", width: 40, height: 40 }),
      h("h1", null, "This monitor needs its token"),
      form.field({
        name: "token",
        label: "Token",
        hint: [
          "To see it, run ",
          code("mesh token"),
          " in a terminal. It is kept until this tab is closed.",
        ],
        props: { type: "password" },
      }),
      form.submitButton("Open the monitor"),
    ),
  );
