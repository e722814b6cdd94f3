// Draws at most two charts of the selected rows. No chart depends on the order of those rows.
// Bars are HTML, so that long labels wrap. The scatter plot is the specification from charts.py.

import {
  data,
  getValue,
  groups,
  groupTitle,
  hasGroups,
  isNextBaskets,
  isRule,
  isSubstitutes,
  items,
  lengthColumn,
  metrics,
  metricsByName,
  proportionMetric,
} from "page/data.js";
import { createElement, getElement, setChildren } from "page/dom.js";
import { formatCount, formatInteger, formatMetric } from "page/format.js";
import { formatPattern } from "page/labels.js";
import { formatFraction, formatGroup } from "page/sentences.js";
import {
  computeGroupDifference,
  computeLogLikelihoodRatio,
  computeSignedChange,
  countRowsByItem,
  previousProportionMetric,
} from "page/statistics.js";

const [MAX_POINTS, MAX_BARS, MAX_PATTERNS, MAX_GROUPS] = [1000, 8, 3, 6];
const DEBOUNCE_MILLISECONDS = 150;
const EMBED_OPTIONS = {
  renderer: "svg",
  actions: false,
  padding: { left: 5, top: 5, right: 14, bottom: 5 },
  config: {
    font: "system-ui, sans-serif",
    axis: { labelFontSize: 11, titleFontSize: 12 },
    legend: { labelFontSize: 11 },
  },
};

const getCount = (row) => getValue(metricsByName.count, row);
const formatRowName = (row) => (hasGroups ? `${formatGroup(row)}: ` : "") + formatPattern(row);

/** Returns the `limit` entries with the highest positive scores, in descending order. Ties keep their order. */
function selectTop(entries, computeScore, limit) {
  const scores = Float64Array.from(entries, (entry) => computeScore(entry) || 0);
  const minScore = Math.max(scores.toSorted().at(-limit) ?? 0, Number.MIN_VALUE);
  const indexes = [...scores.keys()].filter((index) => scores[index] >= minScore);
  return indexes
    .sort((a, b) => scores[b] - scores[a])
    .slice(0, limit)
    .map((index) => entries[index]);
}

/** Each section has an optional `heading`, and `bars` with a `label`, `value` and `text`. All share one scale. */
function renderBars(sections, scaleMaximum) {
  scaleMaximum ??= Math.max(...sections.flatMap(({ bars }) => bars.map(({ value }) => value)));
  const renderBar = ({ label, value, text }) =>
    createElement(
      "li",
      { style: `--fraction: ${value / scaleMaximum || 0}` },
      createElement("span", {}, label),
      createElement("b", {}, text),
    );
  return sections.map(({ heading, bars }) => [
    heading && createElement("h4", {}, heading),
    createElement("ul", { class: "bars" }, bars.map(renderBar)),
  ]);
}

const renderProportionBars = (sections) => renderBars(sections, metricsByName.confidence && 1);

/** A ranking is omitted if all its bars would be equally long. */
const buildRanking = (title, note, bars) =>
  new Set(bars.map(({ value }) => value)).size > 1 && { title, note, content: renderBars([{ bars }]) };

function buildCountChart(rows, title) {
  const bars = selectTop(rows, getCount, MAX_BARS).map((row) => ({
    label: formatRowName(row),
    value: getCount(row),
    text: formatCount(getCount(row), data.unit),
  }));
  return buildRanking(title, `Among the ${data.rowNoun} selected above.`, bars);
}

function buildSetsChart(rows) {
  const setRows = rows.filter((row) => lengthColumn.codes[row] > 1);
  return buildCountChart(setRows, `Which products are together in the most ${data.unit}?`);
}

/** Ranks items by their own count if `rows` has 1-itemsets, and otherwise by the number of rows that contain them. */
function buildItemsChart(rows) {
  const singletonRows = rows.filter((row) => lengthColumn.codes[row] === 1);
  if (singletonRows.length > 0) return buildCountChart(singletonRows, `Which products are in the most ${data.unit}?`);
  const counts = countRowsByItem(rows);
  const bars = selectTop([...counts.keys()], (item) => counts[item], MAX_BARS).map((item) => ({
    label: items.names[item],
    value: counts[item],
    text: formatCount(counts[item]),
  }));
  const note = `Among the ${formatCount(rows.length)} selected above. This does not say how well a product sells.`;
  return buildRanking(`Which products are in the most ${data.rowNoun}?`, note, bars);
}

/** Keeps the first of the rows with the same key, up to `MAX_PATTERNS`, so that a rule's reverse is not drawn too. */
function selectDistinctPatterns(entries, getRow, computeScore) {
  const getKey = (entry) => Math.min(getRow(entry), ...[data.reverseRows?.[getRow(entry)]].filter((row) => row >= 0));
  const topEntries = selectTop(entries, computeScore, 2 * MAX_PATTERNS);
  return [...Map.groupBy(topEntries, getKey).values()].map(([entry]) => entry).slice(0, MAX_PATTERNS);
}

function buildGroupsChart(rows) {
  const getProportion = (row) => getValue(proportionMetric, row);
  const definedRows = rows.filter((row) => getProportion(row) !== undefined);
  const patterns = [...Map.groupBy(definedRows, (row) => data.patterns[row]).values()];
  const comparablePatterns = patterns.filter((patternRows) => patternRows.length > 1);
  const sections = selectDistinctPatterns(comparablePatterns, ([row]) => row, computeGroupDifference).map(
    (patternRows) => ({
      heading: formatPattern(patternRows[0]),
      bars: patternRows
        .toSorted((a, b) => getProportion(b) - getProportion(a))
        .toSpliced(MAX_GROUPS / 2, Math.max(patternRows.length - MAX_GROUPS, 0))
        .map((row) => ({ label: formatGroup(row), value: getProportion(row), text: formatFraction(row) })),
    }),
  );
  const note = [
    proportionMetric.description,
    groups.values.length > MAX_GROUPS && ` At most the ${MAX_GROUPS / 2} highest and ${MAX_GROUPS / 2} lowest have a bar.`,
    !data.isComparison && " A missing bar is not 0%: the row may have only just missed a threshold there.",
  ];
  const title = `Which ${data.rowNoun} differ most clearly by ${groupTitle}?`;
  return sections.length > 0 && { title, note, content: renderProportionBars(sections) };
}

const computeAbsoluteChange = (row) => Math.abs(computeSignedChange(row));

function buildChangesChart(rows) {
  const sections = selectDistinctPatterns(rows, (row) => row, computeAbsoluteChange).map((row) => ({
    heading: formatRowName(row),
    bars: Object.entries({ Before: previousProportionMetric, After: proportionMetric }).map(([label, metric]) => ({
      label,
      value: getValue(metric, row),
      text: formatMetric(metric, row),
    })),
  }));
  const note = `${proportionMetric.description} A change is clearer the more ${data.unit} it rests on.`;
  const title = `Which ${data.rowNoun} changed most clearly?`;
  return sections.length > 0 && { title, note, content: renderProportionBars(sections) };
}

function computeScatterPriority(row) {
  if (isSubstitutes) return getValue(metricsByName.score, row);
  return previousProportionMetric ? computeAbsoluteChange(row) : computeLogLikelihoodRatio(row);
}

/** Above `MAX_POINTS`, draws the rows with the highest priority over an evenly spaced sample of the rest. */
function buildScatterChart(rows) {
  const { title, hint, axes, spec } = data.scatter;
  const definedRows = rows.filter((row) => axes.every((name) => Number.isFinite(getValue(metricsByName[name], row))));
  if (definedRows.length < 2) return false;
  const topRows = new Set(selectTop(definedRows, computeScatterPriority, MAX_POINTS / 2).reverse());
  const otherRows = definedRows.filter((row) => !topRows.has(row));
  const length = Math.min(otherRows.length, MAX_POINTS - topRows.size);
  const sample = Array.from({ length }, (_, index) => otherRows[Math.floor((index * otherRows.length) / length)]);
  const values = [...sample, ...topRows].map((row) => ({
    ...Object.fromEntries(metrics.map((column) => [column.name, getValue(column, row)])),
    name: formatRowName(row),
  }));
  const note = [
    `${hint} A dot for each of `,
    values.length < rows.length && `${formatInteger(values.length)} of `,
    `the ${formatCount(rows.length)} selected above`,
    length < otherRows.length ? `: the ${topRows.size} that stand out most, and a sample of the rest.` : ".",
  ];
  return { title, note, spec: { ...spec, datasets: { rows: values } } };
}

/** Returns the builder of each chart for this kind of result, by element ID. */
function getChartBuilders() {
  if (isNextBaskets) return {};
  // A list for each item puts every item in about as many rows.
  if (!data.hasLists) return { scatter: buildScatterChart };
  if (previousProportionMetric) return { changes: buildChangesChart, scatter: buildScatterChart };
  if (data.isComparison) return { differences: buildGroupsChart };
  if (hasGroups && proportionMetric) return { differences: buildGroupsChart, items: buildItemsChart };
  if (isRule || metricsByName.adjusted_lift) return { scatter: buildScatterChart, items: buildItemsChart };
  return { items: buildItemsChart, sets: buildSetsChart };
}

function renderFigure({ id, title, note, content }) {
  return createElement(
    "figure",
    { class: "card", id },
    createElement("figcaption", {}, createElement("h3", {}, title), createElement("p", { class: "muted" }, note)),
    createElement("div", { class: "plot" }, content),
  );
}

/** Vega reads the width of `container` again on each resize of the window. */
const embedChart = (container, spec) =>
  vegaEmbed(container, { ...spec, width: "container", autosize: { type: "fit-x", contains: "padding" } }, EMBED_OPTIONS);

let latestRequest;
let embeddedChart;

/** Draws the charts after a debounce delay. A newer call cancels this one, so input is never blocked. */
export async function drawCharts(selectedRows) {
  const [request, section] = [(latestRequest = Symbol()), getElement("charts")];
  section.ariaBusy = true;
  await new Promise((resolve) => setTimeout(resolve, DEBOUNCE_MILLISECONDS));
  if (request !== latestRequest) return;
  const rows = [...Int32Array.from(selectedRows).sort()];
  const charts = Object.entries(getChartBuilders())
    .map(([id, buildChart]) => ({ id, ...buildChart(rows) }))
    .filter(({ title }) => title);
  embeddedChart?.finalize();
  // All figures are in the layout before Vega measures its container.
  setChildren(section, charts.map(renderFigure));
  const scatter = charts.find(({ spec }) => spec);
  if (scatter) embeddedChart = await embedChart(section.querySelector("#scatter .plot"), scatter.spec);
  if (request === latestRequest) section.ariaBusy = false;
}

export function drawPasses() {
  getElement("passes").hidden = !data.passes;
  if (data.passes) embedChart(getElement("passes").querySelector(".plot"), data.passes);
}
