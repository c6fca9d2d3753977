import { h } from "../../core/dom.js";
import { inWords, moment, number, short } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import {
  badge,
  card,
  code,
  disclosure,
  empty,
  facts,
  notice,
  stats,
  when,
} from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { ADDRESSING, traffic } from "./traffic.js";

const total = (/** @type {number[]} */ counts) => counts.reduce((sum, count) => sum + count, 0);

export function mesh() {
  /** @type {Resource<Api.MeshHealth>} */
  const health = watch("/api/mesh");
  return [
    h(
      "p.muted",
      null,
      "The mesh is the programs that make up Oddsmesh, and the mail between them.",
    ),
    when(health, ({ router, ...found }) => [
      found.code_warning && notice("bad", found.code_warning),
      !router && notice("bad", "The router is not answering, so no envelope can pass."),
      summary({ router, ...found }),
      agents({ router, ...found }),
      router && [
        card(
          { title: "Traffic", note: "The newest envelopes, each as the router judged it." },
          traffic(router.traffic),
        ),
        deadLetters(router),
      ],
      keys(found.keys),
    ]),
  ];
}

/** @param {Api.MeshHealth} mesh */
function summary({ agents, router, started_at, version }) {
  const up = agents.filter(({ state }) => state === "running" || state === "idle");
  const idle = up.filter(({ state }) => state === "idle").length;
  const about = [idle && `${idle} idle`, `version ${version}`, `since ${moment(started_at)}`];
  const refusals = Object.entries(router?.refused ?? {}).map(
    ([why, count]) => `${inWords(why)} ${count}`,
  );
  return h(
    "div.card",
    null,
    stats(
      ["Running", `${up.length} of ${agents.length}`, version && about.filter(Boolean).join(", ")],
      ["Restarts", number(total(agents.map(({ restarts }) => restarts)))],
      ["Mail waiting", number(router && total(Object.values(router.waiting)))],
      ["Refused", number(router && total(Object.values(router.refused))), refusals.join(", ")],
      ["Undelivered messages", number(router?.dead_letter_count)],
    ),
  );
}

/** @param {Api.MeshHealth} mesh */
function agents({ agents, router, keys }) {
  /** @param {Api.AgentHealth} agent */
  function tile({ name, state, pid, restarts, last_error }) {
    const key = keys.find((each) => each.name === name);
    const waiting = router?.waiting[name];
    const about = [
      state === "idle" && "starts when mail comes",
      pid && `pid ${pid}`,
      restarts && `restarts ${restarts}`,
      waiting && `mail ${waiting}`,
    ];
    return h(
      "li",
      { key: name },
      h(
        "div.row.apart",
        null,
        h("strong", null, name === "comanager" ? `${name} (the Assistant)` : name),
        state === "running"
          ? badge("Running", "good", "check")
          : state === "idle"
            ? badge("Idle")
            : badge(inWords(state), "bad", "warning"),
      ),
      h(
        "p.note",
        null,
        about.filter(Boolean).join(" · "),
        key && [" · key ", code(short(key.public_key), key.public_key)],
      ),
      last_error && h("p.problem", null, `Last exit: ${last_error}`),
    );
  }
  return card(
    {
      title: "Agents",
      note: "The programs that make up Oddsmesh, together called the mesh. Each signs all that it sends.",
    },
    agents.length ? h("ul.agents", null, agents.map(tile)) : empty("No supervisor is running"),
  );
}

/** @param {Api.RouterHealth} router */
const deadLetters = ({ dead_letters: letters }) =>
  card(
    { title: "Undelivered messages" },
    letters.length
      ? table("Undelivered messages", letters, (letter) => `${letter.type} ${letter.thread}`, [
          ...ADDRESSING,
          ["Why", (letter) => letter.reason, "prose"],
        ])
      : empty("None", "Mail that expires, or that its recipient rejects, is listed here."),
  );

/** @param {Api.MeshHealth["keys"]} keys */
const keys = (keys) =>
  card(
    { title: "Keys", note: "The roster's ed25519 public keys. Any other key is refused." },
    disclosure(
      `All ${keys.length} keys`,
      facts(
        keys.map(({ name, public_key, fingerprint }) => [
          name,
          [code(public_key), h("p.note", null, "fingerprint ", code(fingerprint))],
        ]),
      ),
    ),
  );
