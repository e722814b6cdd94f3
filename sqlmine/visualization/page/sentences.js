// Describes a row in sentences. A sentence is omitted if the result lacks its columns.

import {
  getDenominator,
  data,
  metricsByName,
  groups,
  groupTitle,
  hasGroups,
  isNextBaskets,
  isRule,
  isSubstitutes,
  proportionMetric,
  sides,
  getValue,
  wording,
} from "page/data.js";
import { interpolateNodes } from "page/dom.js";
import { formatCount, formatMetric, formatNumber, formatPercent, formatInteger } from "page/format.js";
import { renderItemList } from "page/labels.js";
import { previousProportionMetric } from "page/statistics.js";

/** Returns "France", but "store 12": a number or boolean needs its column name. */
export function formatGroup(row) {
  const name = getValue(groups, row);
  return /^\p{L}{3}/u.test(name) && !["True", "False"].includes(name) ? name : `${groupTitle} ${name}`;
}

/** "25% (5 of 20)". The denominator of a support of 0 is unknown. */
export function formatFraction(row) {
  const [count, denominator] = [getValue(metricsByName.count, row), getDenominator(row)];
  const counts = denominator ? ` (${formatInteger(count)} of ${formatInteger(denominator)})` : "";
  return formatMetric(proportionMetric, row) + counts;
}

const hasMetric = (name, row) => getValue(metricsByName[name], row) !== undefined;

/** Describes the row's count, with its support or confidence. */
export function describeFrequency(row) {
  const [left, right] = sides.map((side) => renderItemList(getValue(side, row)));
  const count = getValue(metricsByName.count, row);
  const prefix = hasGroups ? `In ${formatGroup(row)}, ` : "";
  if (!hasMetric("count", row)) return interpolateNodes`${left} goes with ${right}. `;
  if (!isRule || !metricsByName.confidence) {
    const supportText = hasMetric("support", row) && ` (${formatMetric(metricsByName.support, row)} of ${hasGroups ? "those there" : "all"})`;
    const itemList = right ? [left, " and ", right] : left;
    return interpolateNodes`${prefix}${formatCount(count, data.unit)}${supportText} ${count === 1 ? "holds" : "hold"} ${itemList}. `;
  }
  if (!hasMetric("confidence", row))
    return interpolateNodes`${prefix}${prefix ? "no" : "No"} ${data.unit} hold ${left}. `;
  const verb = data.isSequential ? `${count === 1 ? "was" : "were"} followed by` : count === 1 ? "also holds" : "also hold";
  const antecedentCountText = formatCount(getDenominator(row), data.unit);
  const confidence = formatMetric(metricsByName.confidence, row);
  return interpolateNodes`${prefix}${prefix ? "of" : "Of"} the ${antecedentCountText} with ${left}, ${formatInteger(count)} (${confidence}) ${verb} ${right}${wording.consequent_condition}. `;
}

export function describeLift(row) {
  if (hasMetric("adjusted_lift", row) && hasMetric("expected_count", row)) {
    const [ratio, expected] = ["adjusted_lift", "expected_count"].map((name) =>
      formatNumber(getValue(metricsByName[name], row)),
    );
    const baseline = data.isSequential ? "if each customer's visits had come in a random order" : "by chance";
    return `That count is ${ratio} times the ${expected} that would be expected ${baseline}. `;
  }
  const lift = getValue(metricsByName.lift, row);
  if (!lift || !hasMetric("confidence", row)) return "";
  const baseline = formatPercent(getValue(metricsByName.confidence, row) / lift);
  const population = `all ${data.unit}${hasGroups ? ` in ${formatGroup(row)}` : ""}`;
  return `Among ${population}, that share is ${baseline}, so the lift is ${formatNumber(lift)}. `;
}

export const describePreviousValue = (row) =>
  previousProportionMetric
    ? `Before, the ${proportionMetric.name} was ${formatMetric(previousProportionMetric, row)}. `
    : "";

export const describeValue = (row) =>
  hasMetric("value", row)
    ? `In those ${data.unit}, these products are worth ${formatMetric(metricsByName.value, row)}. `
    : "";

export const describeExcessValue = (row) =>
  getValue(metricsByName.excess_value, row) > 0
    ? `Of that, ${formatMetric(metricsByName.excess_value, row)} is beyond what chance would give. `
    : "";

export function describeSubstitute(row) {
  const [item, substitute] = sides.map((side) => renderItemList(getValue(side, row)));
  const customers = formatCount(getValue(metricsByName.customers, row), "customers");
  const baskets = formatCount(getValue(metricsByName.count, row), data.unit);
  const prefix = hasGroups ? `In ${formatGroup(row)}, ` : "";
  return interpolateNodes`${prefix}${customers} bought both ${item} and ${substitute}. They had the two together in ${baskets}, against ${formatMetric(metricsByName.expected_count, row)} expected if they had chosen them independently. `;
}

const describePrediction = (row) =>
  interpolateNodes`${renderItemList(getValue(sides[0], row))} is number ${formatMetric(metricsByName.rank, row)} on the list of what ${groupTitle} ${getValue(groups, row)} may buy next. `;

const describeCustomers = (row) =>
  hasMetric("customers", row)
    ? `Those ${data.unit} come from ${formatCount(getValue(metricsByName.customers, row), "customers")}. `
    : "";

export function explainRow(row) {
  if (isSubstitutes) return describeSubstitute(row);
  if (isNextBaskets) return describePrediction(row);
  const reason = data.explanations?.[row];
  return [
    reason ? [`${reason} `, describeFrequency(row)] : [describeFrequency(row), describeLift(row)],
    describePreviousValue(row),
    describeCustomers(row),
    describeValue(row),
    describeExcessValue(row),
  ];
}
