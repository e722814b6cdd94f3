// Renders one pattern's proportion in all groups side by side.

import { getDenominator, data, metricsByName, groups, rowsByPattern, proportionMetric, getValue } from "page/data.js";
import { createElement } from "page/dom.js";
import { formatCount, formatMetric, formatInteger } from "page/format.js";

// Above this group count, groups without the pattern are listed in one line instead of as empty cells.
const MAX_EMPTY_CELLS = 5;
const MISSING_REASON = `under a threshold${data.isTruncated || data.isTop ? ", or not among the best" : ""}`;

function renderCell(name, row, scaleMaximum) {
  const renderParts = (valueText, width, note) => [
    createElement("span", { class: "muted" }, name),
    createElement("b", {}, valueText),
    createElement("span", { class: "meter" }, createElement("span", { style: `width: ${100 * width}%` })),
    createElement("small", {}, note),
  ];
  if (row === undefined) return createElement("li", { class: "missing" }, renderParts("not listed", 0, MISSING_REASON));
  const count = getValue(metricsByName.count, row);
  const note = metricsByName.confidence
    ? `${formatInteger(count)} of ${formatInteger(getDenominator(row) ?? 0)}`
    : formatCount(count, data.unit);
  return createElement(
    "li",
    {},
    renderParts(formatMetric(proportionMetric, row), getValue(proportionMetric, row) / scaleMaximum || 0, note),
  );
}

export function renderGroupCells(pattern) {
  const rows = new Map(rowsByPattern[pattern].map((row) => [groups.codes[row], row]));
  const scaleMaximum = metricsByName.confidence
    ? 1
    : rowsByPattern[pattern].reduce((maximum, row) => Math.max(maximum, getValue(proportionMetric, row)), 0);
  const isCompact = groups.values.length > MAX_EMPTY_CELLS;
  const cells = groups.values.map(
    (name, group) => (rows.has(group) || !isCompact) && renderCell(name, rows.get(group), scaleMaximum),
  );
  const missing = groups.values.filter((_, group) => !rows.has(group));
  const missingText = missing.length > 40 ? `${formatInteger(missing.length)} others` : missing.join("; ");
  return [
    createElement("ul", { class: isCompact ? "group-cells compact" : "group-cells" }, cells),
    isCompact &&
      missing.length > 0 &&
      createElement("small", {}, `Not listed, as it is ${MISSING_REASON}: ${missingText}.`),
  ];
}
