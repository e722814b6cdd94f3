// Decodes the result that page_data.py embedded in the page. A row is an index into the columns.

async function decodePayload(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

export const data = await decodePayload(document.getElementById("data").textContent);
export const { items, sets: itemsets, sides, groups, metrics, wording } = data;
export const allRows = new Int32Array(data.length).map((_, row) => row);
export const isRule = sides.length === 2;
export const isSubstitutes = data.kind === "substitutes";
export const isNextBaskets = data.kind === "next_baskets";
export const hasGroups = groups.columns.length > 0;
export const groupTitle = groups.columns.join(" and ");

for (const column of metrics) column.values = column.values.map(Number);
for (const side of sides) side.values = itemsets;

/** The result's metric columns, by name. */
export const metricsByName = Object.fromEntries(metrics.map((column) => [column.name, column]));

/** Returns the value of `column` at `row`: undefined for NULL, or if the result has no such column. */
export const getValue = (column, row) => column?.values[column.codes[row]];

export const getRowItems = (row) => sides.flatMap((side) => getValue(side, row));

/** The proportion that is compared between groups and over time. */
export const proportionMetric = metricsByName.confidence ?? metricsByName.support;

/** The metric that measures deviation from independence. */
export const strengthMetric = metricsByName.adjusted_lift ?? metricsByName.lift;

/** The number of items in each row, as a column. */
export const lengthColumn = {
  codes: allRows.map((row) => sides.reduce((sum, side) => sum + getValue(side, row).length, 0)),
};
lengthColumn.values = Array.from(
  { length: lengthColumn.codes.reduce((a, b) => Math.max(a, b), 0) + 1 },
  (_, index) => index,
);

/** The rows of each pattern, one for each group that contains it. */
export const rowsByPattern = [];
if (hasGroups) for (const row of allRows) (rowsByPattern[data.patterns[row]] ??= []).push(row);

/** Returns the transaction count that is the denominator of the row's proportion. */
export function getDenominator(row) {
  const antecedentCount = getValue(metricsByName.antecedent_count, row);
  return (
    antecedentCount ?? (Math.round(getValue(metricsByName.count, row) / getValue(proportionMetric, row)) || undefined)
  );
}
