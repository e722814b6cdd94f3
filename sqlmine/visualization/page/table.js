// The table of rules or itemsets. A row expands to show its explanation.

import {
  data,
  metricsByName,
  metrics,
  groups,
  hasGroups,
  isRule,
  proportionMetric,
  sides,
  getValue,
} from "page/data.js";
import { createElement } from "page/dom.js";
import { getThresholdName } from "page/filter.js";
import { formatMetric } from "page/format.js";
import { renderGroupCells } from "page/groups.js";
import { renderChips } from "page/labels.js";
import { textColumns } from "page/order.js";
import { explainRow, describeFrequency } from "page/sentences.js";
import { updateState, state } from "page/state.js";

// Column widths in pixels. They do not depend on the rows, so columns do not shift between pages.
const WIDTHS = { group: 120, minSide: 170, arrow: 20, metric: 96, toggle: 76 };

function renderHeader(column, order, isMetric) {
  const isSorted = order.column === column;
  const direction = isSorted ? (order.descending ? "ascending" : "descending") : "";
  const onclick = () => updateState({ sort: column.name, direction });
  const width = isMetric ? WIDTHS.metric : hasGroups && column === textColumns[0] && WIDTHS.group;
  return createElement(
    "th",
    {
      scope: "col",
      class: isMetric && "metric",
      style: width && `width: ${width}px`,
      "aria-sort": isSorted && (order.descending ? "descending" : "ascending"),
    },
    createElement(
      "button",
      { type: "button", "data-focus": `sort ${column.name}`, title: column.description, onclick },
      column.title,
    ),
  );
}

function renderDetail(row, reverseRow, columnCount) {
  const renderEntry = (column) =>
    createElement(
      "div",
      {},
      createElement("dt", {}, `${column.title}: ${formatMetric(column, row)}`),
      createElement("dd", {}, column.description),
    );
  const parts = [
    createElement("p", { class: "sentence" }, explainRow(row)),
    reverseRow >= 0 && createElement("p", {}, "The other way round: ", describeFrequency(reverseRow)),
    hasGroups && proportionMetric && renderGroupCells(data.patterns[row]),
    createElement("dl", {}, metrics.filter((column) => !column.name.match(/^(ante|conse).*_count$/)).map(renderEntry)),
  ];
  return createElement("tr", { class: "detail" }, createElement("td", { colspan: columnCount }, parts));
}

function renderRow(row, visibleMetrics, page) {
  const reverseRow = data.reverseRows?.[row] ?? -1;
  const isOpen = state.open === String(row);
  function toggleDetail() {
    updateState({ page, open: isOpen ? "" : row });
    document.querySelector(".detail .sentence")?.scrollIntoView({ block: "nearest" });
  }
  const arrow = createElement("td", { class: "arrow" }, "→");
  const cells = [
    hasGroups && createElement("td", { class: "group" }, getValue(groups, row)),
    sides.map((side, index) => [
      index > 0 && arrow,
      createElement("td", { class: "side" }, renderChips(getValue(side, row))),
    ]),
    visibleMetrics.map((column) =>
      createElement(
        "td",
        { class: "metric", "data-column": column.name, "data-title": column.title },
        formatMetric(column, row),
      ),
    ),
    createElement(
      "td",
      { class: "toggle" },
      createElement(
        "button",
        { type: "button", "data-focus": `row ${row}`, "aria-expanded": String(isOpen) },
        createElement("span", {}, "Explain"),
      ),
    ),
  ];
  const onclick = (event) => event.target.closest("a") || getSelection().toString() || toggleDetail();
  const tr = createElement("tr", { class: isOpen ? "row open" : "row", onclick }, cells);
  return [tr, isOpen && renderDetail(row, reverseRow, tr.cells.length)];
}

/** Renders `rows` as a table, or as stacked cards if the columns need more than `availableWidth`. */
export function renderTable(rows, page, order, availableWidth) {
  // A secondary metric gets a column when it is used to sort or filter.
  const visibleMetrics = metrics.filter(
    (column) => column.is_main || column === order.column || state[getThresholdName(column)],
  );
  const renderHiddenHeader = (text, width) =>
    createElement("th", { style: `width: ${width}px` }, createElement("span", { class: "visually-hidden" }, text));
  const headers = [
    textColumns.map((column, index) => [
      isRule && index === textColumns.length - 1 && renderHiddenHeader("Direction", WIDTHS.arrow),
      renderHeader(column, order, false),
    ]),
    visibleMetrics.map((column) => renderHeader(column, order, true)),
    renderHiddenHeader("Explanation", WIDTHS.toggle),
  ];
  const textWidth = hasGroups * WIDTHS.group + sides.length * WIDTHS.minSide + isRule * WIDTHS.arrow;
  const requiredWidth = textWidth + visibleMetrics.length * WIDTHS.metric + WIDTHS.toggle;
  const body = rows.map((row) => renderRow(row, visibleMetrics, page));
  return createElement(
    "table",
    { class: requiredWidth > availableWidth && "stacked" },
    createElement("thead", {}, createElement("tr", {}, headers)),
    createElement("tbody", {}, body),
  );
}
