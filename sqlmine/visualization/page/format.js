// Formats metrics. Values are rounded toward failing a filter, so a row matches a threshold equal to its shown value.

import { data, getValue } from "page/data.js";

const createFormatter = (options) => new Intl.NumberFormat("en", { roundingMode: "floor", ...options }).format;
const threeDigits = { maximumSignificantDigits: 3, maximumFractionDigits: 0, roundingPriority: "morePrecision" };
const formatProbability = createFormatter({ maximumSignificantDigits: 2, roundingMode: "ceil" });
const formatScientific = createFormatter({ maximumSignificantDigits: 2, roundingMode: "ceil", notation: "scientific" });

export const formatInteger = createFormatter({ maximumFractionDigits: 0 });
export const formatNumber = createFormatter(threeDigits);
export const formatPercent = createFormatter({ ...threeDigits, style: "percent" });
const formatChange = createFormatter({ minimumFractionDigits: 1, style: "percent", signDisplay: "exceptZero" });

const FORMATTERS = {
  count: formatInteger,
  fraction: formatPercent,
  points: (difference) => formatChange(difference).replace("%", ""),
  number: formatNumber,
  ratio: (ratio) => (Number.isFinite(ratio) ? `${formatNumber(ratio)}×` : "∞"),
  probability: (probability) =>
    probability === 0 || probability >= 1e-4
      ? formatProbability(probability)
      : formatScientific(probability).toLowerCase(),
};

export function formatMetric(column, row) {
  const metricValue = getValue(column, row);
  return metricValue === undefined ? "–" : FORMATTERS[column.number_format](metricValue);
}

/** "1 rule" or "1,200 rules". */
export const formatCount = (count, plural = data.rowNoun) =>
  `${formatInteger(count)} ${count === 1 ? plural.replace(/s$/, "") : plural}`;

export const capitalizeText = (text) => text.charAt(0).toUpperCase() + text.slice(1);
