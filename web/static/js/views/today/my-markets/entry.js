// The ways to say what is held or watched, and what came of the last one.

import { post } from "../../../core/api.js";
import { h } from "../../../core/dom.js";
import { counted } from "../../../core/format.js";
import { venueList } from "../../../core/venues.js";
import { segmented } from "../../../ui/buttons.js";
import { chosenFile, fileField } from "../../../ui/file-field.js";
import { FieldError, Form } from "../../../ui/form.js";
import { card, lines, notice } from "../../../ui/parts.js";
import { WATCHING } from "../../markets/order.js";

const WAYS = /** @type {const} */ (["Wallet", "Import a file", "By hand", "Watch"]);
const LARGEST_FILE_BYTES = 200_000;
const [following, importing, typing] = [new Form("follow"), new Form("import"), new Form("hold")];
const watching = new Form("watch");
/** @type {(typeof WAYS)[number]} */
let way = "Wallet";
/** @type {Api.HoldingsChange | null} */
let last = null;

export function entry() {
  const aside = segmented("How to add them", WAYS, way, (chosen) => {
    [way, last] = [chosen, null];
  });
  const forms = {
    Wallet: account,
    "Import a file": file,
    "By hand": byHand,
    Watch: watched,
  };
  return card(
    { title: "Add markets", note: "Say what you hold, and Oddsmesh guards it.", aside },
    forms[way](),
    last && outcome(last),
  );
}

/** @param {Form} form @param {string} path @param {object} body */
async function send(form, path, body) {
  last = null;
  last = await post(`/api/holdings${path}`, body);
  form.clearSent();
}

const accountForms = () =>
  [...venueList().flatMap((each) => each.account ?? []), "a link to the profile"].join(", or ");

const account = () =>
  following.element(
    () => send(following, "/follow", { account: following.value("account") }),
    { key: way, class: "stack tight", blames: "account" },
    following.field({
      name: "account",
      label: "Wallet or account",
      hint: `Paste ${accountForms()}. Only what is public is read; never give a private key.`,
    }),
    h("p", null, following.submitButton("Follow")),
  );

const watched = () =>
  watching.element(
    async () => {
      await post("/api/watches", { market_id: watching.value("market_id") });
      watching.clearSent();
    },
    { key: way, class: "stack tight", blames: "market_id" },
    watching.field({
      name: "market_id",
      label: "Market",
      hint: `Its link or id. ${WATCHING}`,
    }),
    h("p", null, watching.submitButton("Watch it")),
  );

function file() {
  async function upload() {
    const tooLarge = "That file is over 200 kB. Split it, or import it from the command line.";
    const { text } = await chosenFile("import-file", LARGEST_FILE_BYTES, tooLarge);
    const name = importing.value("name").trim() || null;
    await send(importing, "/import", { text, name });
  }
  return importing.element(
    upload,
    { key: way, class: "stack tight" },
    h(
      "div.fields",
      null,
      fileField({
        id: "import-file",
        label: "CSV file",
        accept: ".csv,.tsv,.txt",
        hint: "With market, outcome and shares; or a venue's history of trades.",
      }),
      importing.field({
        name: "name",
        label: "Name (optional)",
        hint: "An import replaces the last one of the same name.",
      }),
    ),
    h("p", null, importing.submitButton("Import")),
  );
}

function byHand() {
  const fields = [
    { name: "market_id", label: "Market", hint: "Its link or id." },
    { name: "outcome", label: "Outcome", hint: "Yes, No, a name, or “not” and a name." },
    { name: "shares", label: "Shares", hint: "How many you hold in all." },
    { name: "price", label: "Average price (optional)", hint: "Such as 0.42 or 42c." },
  ];
  function hold() {
    const typed = fields.map(({ name }) => [name, typing.value(name).trim()]);
    const [blank] = typed.find(([name, text]) => !text && name !== "price") ?? [];
    if (blank) throw new FieldError(blank, "This is needed.");
    return send(typing, "", Object.fromEntries(typed));
  }
  return typing.element(
    hold,
    { key: way, class: "stack tight" },
    h(
      "div.fields",
      null,
      fields.map((field) => typing.field(field)),
    ),
    h("p", null, typing.submitButton("Add")),
  );
}

/** @param {Api.HoldingsChange} change */
function outcome({ stored, removed, skipped, notes }) {
  const replaced = removed ? ` This replaces the ${removed} stored earlier.` : "";
  const done = `Guarding ${counted(stored, "holding")}.${replaced}`;
  return h(
    "div",
    { role: "status" },
    notice(
      skipped.length ? "warn" : "good",
      lines([done, ...notes, ...skipped.map((why) => `Skipped ${why}`)]),
    ),
  );
}
