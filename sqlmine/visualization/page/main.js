// Renders the view for the current state, initially and after each state change.

import { drawCharts, drawPasses } from "page/charts.js";
import { buildControls, updateControls } from "page/controls.js";
import { allRows, data } from "page/data.js";
import { createElement, getElement, setChildren } from "page/dom.js";
import { downloadCsv } from "page/download.js";
import { filterRows, getActiveFilters } from "page/filter.js";
import { renderFindings } from "page/findings.js";
import { formatCount, formatInteger } from "page/format.js";
import { significanceColumn, getSortOrder, sortRows } from "page/order.js";
import { renderPage } from "page/pager.js";
import { addStateListener, state, updateState } from "page/state.js";
import { renderTable } from "page/table.js";

/** The rows that match the filters, sorted. The table, the count and the download all read these. */
let matchingRows;
/** The container width and the filters of the last chart update. */
let chartKey;

function renderActiveFilters(filters) {
  const renderButton = (text, removedFilters, attributes) => {
    const onclick = () => updateState(Object.fromEntries(removedFilters.map(({ key }) => [key, ""])));
    return createElement("button", { type: "button", "data-focus": text, onclick, ...attributes }, text);
  };
  return [
    filters.map((filter) => renderButton(filter.description, [filter], { class: "filter", title: "Remove this filter" })),
    filters.length > 1 && renderButton("Clear the filters", filters),
  ];
}

const renderStatus = (filters, order) => [
  filters.length > 0 && `${formatInteger(matchingRows.length)} of `,
  `${formatCount(data.length)}.`,
  order.column === significanceColumn && order.descending && " Links that are both strong and common come first.",
];

function renderReport({ followedLink }) {
  const focusKey = document.activeElement.dataset?.focus;
  const [filters, order] = [getActiveFilters(state), getSortOrder(state)];
  const unsortedRows = filterRows(allRows, filters);
  const view = getElement("view");
  matchingRows = sortRows(unsortedRows, order);
  updateControls(order);
  setChildren(getElement("active-filters"), renderActiveFilters(filters));
  setChildren(getElement("status"), renderStatus(filters, order));
  setChildren(
    view,
    renderPage(matchingRows, (rows, page) => renderTable(rows, page, order, view.clientWidth)),
  );
  setChildren(getElement("action-status"));
  const nextChartKey = JSON.stringify([innerWidth, filters.map(({ key }) => [key, state[key]])]);
  if (nextChartKey !== chartKey) drawCharts(unsortedRows);
  chartKey = nextChartKey;

  // Rendering replaces the focused element, so restore the focus for keyboard navigation.
  if (followedLink) {
    getElement("explorer").scrollIntoView();
    view.querySelector(".detail .sentence")?.scrollIntoView({ block: "nearest" });
    (view.querySelector(".open button") ?? view).focus({ preventScroll: true });
  } else if (focusKey) {
    const target = [...document.querySelectorAll("[data-focus]")].find((node) => node.dataset.focus === focusKey);
    (target ?? view).focus({ preventScroll: true });
  }
}

getElement("download").onclick = () => {
  downloadCsv(matchingRows);
  setChildren(getElement("action-status"), `Saved ${formatCount(matchingRows.length)}.`);
};
getElement("copy-link").onclick = async () => {
  try {
    await navigator.clipboard.writeText(location.href);
    setChildren(getElement("action-status"), "Copied. It opens this view of this file.");
  } catch {
    setChildren(getElement("action-status"), "Copy the browser's address, which keeps this view.");
  }
};
getElement("glossary-link").onclick = (event) => {
  event.preventDefault();
  getElement("glossary").open = true;
  getElement("glossary").firstElementChild.focus();
  getElement("glossary").scrollIntoView();
};
getElement("skip-link").onclick = (event) => {
  event.preventDefault();
  getElement("view").focus();
};
getElement("run").ontoggle = () => getElement("run").open && drawPasses();

let width = innerWidth;
addEventListener("resize", () => {
  if (width === innerWidth) return;
  width = innerWidth;
  renderReport({ followedLink: false });
  if (getElement("run").open) drawPasses();
});

setChildren(getElement("findings"), renderFindings());
buildControls();
getElement("explorer").hidden = false;
getElement("run").open = data.length === 0;
addStateListener(renderReport);
renderReport({ followedLink: location.hash !== "" });
