// Exports rows as CSV: a label, then the result's columns at full precision.

import { data, metrics, groups, items, sides, getValue } from "page/data.js";
import { createElement } from "page/dom.js";
import { formatPattern } from "page/labels.js";

// A leading apostrophe prevents a spreadsheet from evaluating a cell as a formula.
const quoteText = (content) => `"${content.replace(/^(?=\s*[=+@-])/, "'").replaceAll('"', '""')}"`;
const formatCell = (cellValue) =>
  typeof cellValue === "string" ? quoteText(cellValue) : String(cellValue ?? "").replace("Infinity", "inf");

function buildItemColumn(name, side, texts) {
  return [
    name,
    (row) => {
      const list = getValue(side, row).map((item) => texts[item]);
      return data.hasLists ? JSON.stringify(list) : list[0];
    },
  ];
}

const COLUMNS = [
  ...groups.columns.map((name, index) => [name, (row) => groups.cells[groups.codes[row]][index]]),
  ["label", formatPattern],
  ...sides.map((side) => buildItemColumn(side.name, side, items.codes)),
  ...metrics.map((column) => [column.name, (row) => getValue(column, row)]),
  ...(data.explanations ? [["why", (row) => data.explanations[row]]] : []),
];

export function downloadCsv(rows) {
  const header = COLUMNS.map(([name]) => quoteText(name)).join(",");
  const lines = Array.from(rows, (row) => COLUMNS.map(([, readCell]) => formatCell(readCell(row))).join(","));
  // The byte order mark tells Excel that the file is UTF-8.
  const file = new Blob(["\ufeff", [header, ...lines, ""].join("\r\n")], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  createElement("a", { href, download: `${data.rowNoun}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
