// Selects the findings at the top of the page: the top row by each criterion, with no item in two findings.

import {
  allRows,
  getDenominator,
  data,
  metricsByName,
  groups,
  groupTitle,
  hasGroups,
  isNextBaskets,
  isRule,
  isSubstitutes,
  getRowItems,
  items,
  rowsByPattern,
  proportionMetric,
  sides,
  lengthColumn,
  strengthMetric,
  getValue,
} from "page/data.js";
import { createElement, interpolateNodes } from "page/dom.js";
import {
  computeGroupDifference,
  computeLowerBound,
  computeUpperBound,
  computeSignedChange,
  computeLogLikelihoodRatio,
  countRowsByItem,
  previousProportionMetric,
} from "page/statistics.js";
import { formatCount, formatMetric, formatNumber, formatInteger } from "page/format.js";
import { renderItemList, renderRowLink } from "page/labels.js";
import {
  describeExcessValue,
  describeLift,
  describePreviousValue,
  formatFraction,
  formatGroup,
  describeFrequency,
  describeSubstitute,
  describeValue,
} from "page/sentences.js";
import { renderLink } from "page/state.js";

const MAX_FINDINGS = 4;
// The minimum factor between a count and its expected value.
const MIN_RATIO = 1.5;
// Approximately the chi-squared critical value for p = 0.001 with one degree of freedom.
const CRITICAL_CHI_SQUARED = 11;

const getCount = (row) => getValue(metricsByName.count, row);
const isAssociated = (row) => !strengthMetric || getValue(strengthMetric, row) >= MIN_RATIO;
const getProportion = (row) => getValue(proportionMetric, row);

/** Among the rows of the same pattern, returns those with the lowest upper bound and the highest lower bound. */
function findExtremeRows(row) {
  const rows = rowsByPattern[data.patterns[row]];
  return [
    findTopRow(rows, (other) => 2 - computeUpperBound(other)),
    findTopRow(rows, (other) => 1 + computeLowerBound(other)),
  ];
}

const differences = [];

/** A comparison uses its p-value, Bonferroni-corrected at 1%. Other results use the chi-squared statistic. */
function scoreGroupDifference(row) {
  const pattern = data.patterns[row];
  if (data.isComparison) return Math.log(0.01 / rowsByPattern.length / getValue(metricsByName.p_value, row));
  differences[pattern] ??= computeGroupDifference(rowsByPattern[pattern]);
  return differences[pattern] > CRITICAL_CHI_SQUARED + 2 * rowsByPattern[pattern].length ? differences[pattern] : 0;
}

const createChangeCriterion = (title, direction) => ({
  title,
  isApplicable: previousProportionMetric,
  computeScore: (row) =>
    direction * computeSignedChange(row) > CRITICAL_CHI_SQUARED ? direction * computeSignedChange(row) : 0,
  formatHeadline: (row) => `${formatMetric(previousProportionMetric, row)} → ${formatMetric(proportionMetric, row)}`,
  describeRow: (row) => [describeFrequency(row), describePreviousValue(row)],
});

const SUBSTITUTE_CRITERION = {
  title: "A likely substitute",
  isApplicable: true,
  computeScore: (row) =>
    MIN_RATIO * getCount(row) < getValue(metricsByName.expected_count, row) ? getValue(metricsByName.score, row) : 0,
  formatHeadline: (row) => formatCount(getValue(metricsByName.customers, row), "shared customers"),
  describeRow: describeSubstitute,
};

// Most rules in a ranking by p-value may be chance, so no other criterion selects from it.
const VISIT_ORDER_CRITERION = {
  title: "Worth a test",
  isApplicable: true,
  computeScore: (row) => (getValue(strengthMetric, row) > 1 ? -Math.log(getValue(metricsByName.p_value, row)) : 0),
  formatHeadline: (row) => `${formatNumber(getValue(strengthMetric, row))} times chance`,
  describeRow: (row) => [describeFrequency(row), describeLift(row)],
};

const CRITERIA = [
  {
    title: "Most value beyond chance",
    isApplicable: metricsByName.excess_value,
    computeScore: (row) => getValue(metricsByName.excess_value, row),
    formatHeadline: (row) => `${formatMetric(metricsByName.excess_value, row)} in excess value`,
    describeRow: (row) => [describeFrequency(row), describeValue(row), describeExcessValue(row)],
  },
  createChangeCriterion("A clear fall", -1),
  createChangeCriterion("A clear rise", 1),
  {
    title: `Differs by ${groupTitle}`,
    isApplicable: hasGroups && proportionMetric,
    computeScore: scoreGroupDifference,
    formatHeadline: (row) =>
      findExtremeRows(row)
        .reverse()
        .map((extremeRow) => formatMetric(proportionMetric, extremeRow))
        .join(" against "),
    describeRow(row) {
      const [low, high] = findExtremeRows(row);
      return [describeFrequency(high), `In ${formatGroup(low)} it is ${formatFraction(low)}.`];
    },
  },
  {
    title: strengthMetric ? "A clear link" : "Often together",
    isApplicable: true,
    // Twice the log-likelihood ratio has a chi-squared distribution.
    computeScore: (row) =>
      !strengthMetric || 2 * computeLogLikelihoodRatio(row) > CRITICAL_CHI_SQUARED ? computeLogLikelihoodRatio(row) : 0,
    formatHeadline: (row) =>
      strengthMetric
        ? `${formatNumber(getValue(strengthMetric, row))} times chance`
        : formatCount(getCount(row), data.unit),
    describeRow: (row) => [describeFrequency(row), describeLift(row)],
  },
  {
    title: "Valuable",
    isApplicable: metricsByName.value,
    computeScore: (row) => (isAssociated(row) ? getValue(metricsByName.value, row) : 0),
    formatHeadline: (row) => `${formatMetric(metricsByName.value, row)} in value`,
    describeRow: (row) => [describeFrequency(row), describeValue(row)],
  },
  {
    title: "Room to grow",
    // A visit that does not follow a sequential rule may be followed by a repeat purchase of the consequent.
    isApplicable: isRule && metricsByName.confidence && !data.isSequential,
    // The transactions with the antecedent but not the consequent, weighted by confidence and lift.
    computeScore: (row) =>
      isAssociated(row)
        ? (getDenominator(row) - getCount(row)) * getProportion(row) * (1 - 1 / getValue(strengthMetric, row))
        : 0,
    formatHeadline: (row) => `${formatCount(getDenominator(row) - getCount(row), data.unit)} to try`,
    describeRow: (row) => [
      describeFrequency(row),
      interpolateNodes`The other ${formatInteger(getDenominator(row) - getCount(row))} are where to offer ${getValue(sides[1], row).length > 1 ? "them" : renderItemList(getValue(sides[1], row))}.`,
    ],
  },
  {
    title: "Dependable",
    isApplicable: isRule && metricsByName.confidence,
    computeScore: (row) => (isAssociated(row) && computeLowerBound(row) > 0.5 ? computeLowerBound(row) : 0),
    formatHeadline: (row) => `${formatMetric(proportionMetric, row)} of the time`,
    describeRow: describeFrequency,
  },
  {
    title: "Common",
    isApplicable: strengthMetric,
    computeScore: getCount,
    formatHeadline: (row) => formatCount(getCount(row), data.unit),
    describeRow: (row) => [describeFrequency(row), describeLift(row)],
  },
  {
    title: "Many at once",
    isApplicable: !isRule,
    computeScore: (row) =>
      lengthColumn.codes[row] > 2 && getCount(row) > 0 ? lengthColumn.codes[row] - 1 / (getCount(row) + 1) : 0,
    formatHeadline: (row) => formatCount(lengthColumn.codes[row], "products"),
    describeRow: (row) => [describeFrequency(row), describeLift(row)],
  },
];

function findTopRow(rows, computeScore) {
  let [topRow, maxScore] = [undefined, 0];
  for (const row of rows) {
    const rowScore = computeScore(row);
    if (rowScore > maxScore) [topRow, maxScore] = [row, rowScore];
  }
  return topRow;
}

function renderRowCard({ title, formatHeadline, describeRow }, row) {
  const link = renderRowLink(row, "See the figures", { "aria-label": `See the figures: ${title}` });
  return renderCard(title, formatHeadline(row), describeRow(row), link);
}

function renderCard(title, headline, description, link) {
  return createElement(
    "article",
    { class: "card" },
    createElement("h2", {}, title),
    createElement("p", { class: "headline" }, headline),
    createElement("p", {}, description),
    link,
  );
}

/** Renders the items that are in the most customers' lists. */
function renderMostPredictedItems() {
  const topCounts = [...countRowsByItem(allRows).entries()].sort((a, b) => b[1] - a[1]).slice(0, MAX_FINDINGS);
  return topCounts.map(([item, count]) =>
    renderCard(
      "Often listed",
      formatCount(count, "lists"),
      interpolateNodes`${renderItemList([item])} is on ${formatInteger(count)} of the ${formatCount(groups.values.length, "lists")} on this page.`,
      renderLink({ product: items.codes[item] }, "See the lists"),
    ),
  );
}

export function renderFindings() {
  if (isNextBaskets) return renderMostPredictedItems();
  const cards = [];
  // Single items are excluded, and so are long rules, which are rarely actionable.
  let rows = allRows.filter((row) => lengthColumn.codes[row] > 1);
  const minLength = rows.reduce((minimum, row) => Math.min(minimum, lengthColumn.codes[row]), Infinity);
  if (isRule) rows = rows.filter((row) => lengthColumn.codes[row] <= minLength + 1);
  const isRankedByOrder = data.isSequential && data.rankedBy === "p_value" && metricsByName.adjusted_lift;
  const soleCriterion = isSubstitutes ? SUBSTITUTE_CRITERION : isRankedByOrder && VISIT_ORDER_CRITERION;
  const criteria = soleCriterion ? Array(MAX_FINDINGS).fill(soleCriterion) : CRITERIA;
  for (const criterion of metricsByName.count ? criteria : []) {
    const row =
      criterion.isApplicable && cards.length < MAX_FINDINGS ? findTopRow(rows, criterion.computeScore) : undefined;
    if (row === undefined) continue;
    cards.push(renderRowCard(criterion, row));
    const usedItems = new Set(getRowItems(row));
    rows = rows.filter((other) => !sides.some((side) => getValue(side, other).some((item) => usedItems.has(item))));
  }
  return cards;
}
