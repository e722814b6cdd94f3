// Renders item labels and links to rows. Each label is a separate element, so one with a comma is unambiguous.

import { data, isRule, items, lengthColumn, sides, getValue } from "page/data.js";
import { createElement } from "page/dom.js";
import { productFields } from "page/filter.js";
import { renderLink } from "page/state.js";

// If each item has a ranked list, a link to an item selects that list.
const listedItems = new Set(isRule && !data.hasLists ? sides[0].codes.map((code) => sides[0].values[code][0]) : []);

export function renderProductLink(item) {
  const { productKey } = productFields.at(listedItems.has(item) ? 0 : -1);
  return renderLink({ [productKey]: items.codes[item] }, items.names[item], { class: "product" });
}

/** Renders a link that filters the table by the items of `row`, and expands and marks that row. */
export function renderRowLink(row, text, attributes) {
  const products = sides.map((side, index) => [productFields[index].productKey, items.codes[getValue(side, row)[0]]]);
  const size = data.hasLists ? lengthColumn.codes[row] : "";
  return renderLink({ ...Object.fromEntries(products), size, open: row }, text, attributes);
}

export const renderChips = (itemset) => createElement("span", { class: "chips" }, itemset.map(renderProductLink));

/** "A and B and C", for a sentence. */
export const renderItemList = (itemset) =>
  itemset.map((item, index) => [index > 0 && " and ", renderProductLink(item)]);

export const getSideLabels = (row) => sides.map((side) => getValue(side, row).map((item) => items.names[item]));

/** "Tea + Milk → Jam". */
export const formatPattern = (row) =>
  getSideLabels(row)
    .map((names) => names.join(" + "))
    .join(" → ");
