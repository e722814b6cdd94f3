// Sorts rows.

import {
  allRows,
  data,
  metricsByName,
  metrics,
  groups,
  groupTitle,
  hasGroups,
  sides,
  strengthMetric,
  wording,
} from "page/data.js";
import { computeLogLikelihoodRatio } from "page/statistics.js";
import { capitalizeText } from "page/format.js";

/** The text columns of the table. */
export const textColumns = [
  ...(hasGroups ? [{ ...groups, name: "group", title: capitalizeText(groupTitle) }] : []),
  ...sides.map((side, index) => ({ ...side, title: wording.side_titles[index] })),
];

/** Builds a dictionary-encoded column from `computeScore`. */
function buildScoreColumn(computeScore) {
  const scores = Float64Array.from(allRows, computeScore);
  const values = scores.toSorted();
  const getRank = (score) => {
    let [low, high] = [0, values.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (values[middle] < score) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return { values, codes: allRows.map((row) => getRank(scores[row])) };
}

// The default sort key. Lift alone would rank long, rare rules first.
export const significanceColumn =
  metricsByName.count && strengthMetric
    ? { name: "clearest", title: "Clearest link", ...buildScoreColumn(computeLogLikelihoodRatio) }
    : undefined;
export const sortableColumns = [significanceColumn, ...metrics, ...textColumns].filter(Boolean);

/** Whether `column` is sorted in descending order when first selected. */
const isDescendingByDefault = (column) => !textColumns.includes(column) && !column.lower_is_better;

/** Returns the selected sort column and direction, or by default the result's ranking. */
export function getSortOrder(state) {
  const findColumn = (name) => sortableColumns.find((column) => column.name === name);
  const column =
    findColumn(state.sort) ??
    findColumn(state.if_product && "rank") ??
    findColumn(data.rankedBy) ??
    significanceColumn ??
    metricsByName.count ??
    metrics[0];
  return { column, descending: state.direction ? state.direction === "descending" : isDescendingByDefault(column) };
}

/** A counting sort, as a column's codes are already the ranks of its values. Ties keep their order; NULLs come last. */
export function sortRows(rows, { column: { codes, values }, descending }) {
  const getRank = (row) => (codes[row] < 0 ? values.length : descending ? values.length - 1 - codes[row] : codes[row]);
  const offsets = new Int32Array(values.length + 2);
  for (let index = 0; index < rows.length; index++) offsets[getRank(rows[index]) + 1]++;
  for (let index = 1; index < offsets.length; index++) offsets[index] += offsets[index - 1];
  const result = new Int32Array(rows.length);
  for (let index = 0; index < rows.length; index++) result[offsets[getRank(rows[index])]++] = rows[index];
  return result;
}
