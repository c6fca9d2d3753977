import { h } from "../core/dom.js";
import { MISSING, number } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { button } from "./buttons.js";

/**
 * @template T
 * @typedef {[heading: string, cell: (row: T) => Child, kind?: "number" | "prose"]} Column
 */

/**
 * @template T
 * @param {string} label
 * @param {T[]} rows
 * @param {(row: T) => string | number} keyOf
 * @param {Column<T>[]} columns
 */
export function table(label, rows, keyOf, columns) {
  const headings = columns.map(([name, , kind]) => h("th", { scope: "col", class: kind }, name));
  const cells = (/** @type {T} */ row) =>
    columns.map(([name, cell, kind]) =>
      h("td", { class: kind, "data-heading": name }, cell(row) ?? MISSING),
    );
  return h(
    "div.table",
    { tabindex: 0, role: "group", "aria-label": label },
    h(
      "table",
      null,
      h("thead", null, h("tr", null, headings)),
      h(
        "tbody",
        null,
        rows.map((row) => h("tr", { key: keyOf(row) }, cells(row))),
      ),
    ),
  );
}

/** Pages through a list that is read newest first. One row more is asked for than is shown. */
export class Pager {
  offset = 0;

  /** @param {number} size */
  constructor(size) {
    this.size = size;
  }

  get query() {
    return { limit: this.size + 1, offset: this.offset };
  }

  /** @template T @param {T[]} rows */
  shown(rows) {
    return rows.slice(0, this.size);
  }

  /** It is drawn while a page loads too, so that it keeps the focus. @param {unknown[]} [rows] */
  controls(rows) {
    const hasMore = !!rows && rows.length > this.size;
    const turn = (/** @type {number} */ pages) => () => {
      this.offset += pages * this.size;
      redraw();
    };
    return (
      (hasMore || this.offset > 0 || !rows) &&
      h(
        "div.pager",
        null,
        h("span.note", null, `Page ${number(this.offset / this.size + 1)}`),
        button("Newer", turn(-1), { class: "small", "aria-disabled": this.offset === 0 }),
        button("Older", turn(1), { class: "small", "aria-disabled": !hasMore }),
      )
    );
  }
}
