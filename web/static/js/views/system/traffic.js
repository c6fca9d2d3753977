import { h } from "../../core/dom.js";
import { clock, MISSING, number, short } from "../../core/format.js";
import { badge, code, empty } from "../../ui/parts.js";
import { table } from "../../ui/table.js";

/** A client's address ends in its connection's id, which tells a reader nothing. @param {string | null} address */
const nameIn = (address) => address?.split("/")[0] ?? MISSING;

/** @type {import("../../ui/table.js").Column<Api.Passage | Api.DeadLetter>[]} */
export const ADDRESSING = [
  ["From → to", (each) => `${nameIn(each.sender)} → ${nameIn(each.recipient)}`],
  ["Type", (each) => each.type && code(each.type)],
  ["Thread", (each) => each.thread && code(short(each.thread), each.thread)],
];

/** @param {Api.Passage} passage */
const signature = ({ outcome }) =>
  outcome === "verified"
    ? badge("Verified", "good", "check")
    : badge(`Refused: ${outcome.replaceAll("_", " ")}`, "bad", "cross");

/** @param {Api.Passage[]} passages */
export const traffic = (passages) =>
  passages.length
    ? h(
        "div.scrolls",
        null,
        table("Envelopes", passages, (each) => `${each.at_ms} ${each.sender} ${each.type}`, [
          ["Time", (each) => clock(each.at_ms)],
          ["Signature", signature],
          ...ADDRESSING,
          ["Bytes", (each) => number(each.bytes), "number"],
        ]),
      )
    : empty("No envelopes yet", "They appear here as agents write to each other.");
