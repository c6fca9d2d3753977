// Choosing a text file to send to the gateway.

import { h } from "../core/dom.js";

/** @param {{ id: string, label: string, accept: string, hint: string }} field */
export const fileField = ({ id, label, accept, hint }) =>
  h(
    "div.field",
    null,
    h("div.field-head", null, h("label", { for: id }, label)),
    h("input", { id, type: "file", accept }),
    h("p.note", null, hint),
  );

/**
 * Reads the file chosen in a field. Rejects with a sentence for the operator.
 * @param {string} id @param {number} mostBytes @param {string} ifTooLarge
 */
export async function chosenFile(id, mostBytes, ifTooLarge) {
  const input = document.getElementById(id);
  const file = input instanceof HTMLInputElement && input.files?.[0];
  if (!file) throw new Error("Choose a file first.");
  if (/\.(xlsx?|xlsm|ods|numbers)$/i.test(file.name)) {
    throw new Error("That is a workbook. Save it as CSV (UTF-8), and choose that.");
  }
  if (file.size > mostBytes) throw new Error(ifTooLarge);
  const bytes = await file.arrayBuffer();
  try {
    return { name: file.name, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    throw new Error("That file is not UTF-8 text. Save it as CSV (UTF-8), and choose that.");
  }
}
