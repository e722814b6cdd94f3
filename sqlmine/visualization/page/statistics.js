// Statistics for ranking rows. Each combines an effect size with its sample size.

import {
  getDenominator,
  getRowItems,
  getValue,
  items,
  metricsByName,
  proportionMetric,
  strengthMetric,
} from "page/data.js";

/** In a recount, the proportion in the original run. */
export const previousProportionMetric = metricsByName[`was_${proportionMetric?.name}`];

const getCount = (row) => getValue(metricsByName.count, row);

/** The log-likelihood ratio of a row's count against independence. It increases with both lift and count. */
export function computeLogLikelihoodRatio(row) {
  if (!strengthMetric) return getCount(row);
  const lift = getValue(strengthMetric, row);
  return lift > 1 ? getCount(row) * (Math.log(lift) - 1 + 1 / lift) : 0;
}

/** A bound of the 95% Wilson interval of a row's proportion. By the lower bound, 95 of 100 ranks above 5 of 5. */
const createWilsonBound = (z) => (row) => {
  const [p, n] = [getValue(proportionMetric, row), getDenominator(row)];
  return (p + z ** 2 / (2 * n) + z * Math.sqrt((p * (1 - p)) / n + (z / (2 * n)) ** 2)) / (1 + z ** 2 / n);
};
export const [computeLowerBound, computeUpperBound] = [createWilsonBound(-1.96), createWilsonBound(1.96)];

/** Pearson's chi-squared statistic for equal proportions. Each sample is [proportion, successes, size]. */
function computeChiSquared(samples) {
  const nonEmptySamples = samples
    .map(([p, successes, n = successes / p]) => ({ p, successes, n }))
    .filter(({ n }) => n > 0);
  const sumTerms = (term) => nonEmptySamples.reduce((total, sample) => total + term(sample), 0);
  const pooled = sumTerms(({ successes }) => successes) / sumTerms(({ n }) => n);
  return sumTerms(({ p, n }) => n * (p - pooled) ** 2) / (pooled * (1 - pooled)) || 0;
}

const getSample = (row) => [getValue(proportionMetric, row), getCount(row), getDenominator(row)];

/** The chi-squared statistic of the proportions of `rows`, which hold one pattern in several groups. */
export const computeGroupDifference = (rows) => computeChiSquared(rows.map(getSample));

/** The chi-squared statistic of a recounted row's change in proportion, negative for a decrease. */
export function computeSignedChange(row) {
  const previous = getValue(previousProportionMetric, row);
  return (
    Math.sign(getValue(proportionMetric, row) - previous) *
    computeChiSquared([getSample(row), [previous, getValue(metricsByName.was_count, row)]])
  );
}

/** Returns the number of `rows` that contain each item. An item on both sides of a sequential rule counts once. */
export function countRowsByItem(rows) {
  const counts = new Int32Array(items.names.length);
  for (const row of rows) for (const item of new Set(getRowItems(row))) counts[item]++;
  return counts;
}
