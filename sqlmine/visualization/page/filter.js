// Derives the active filters from the state. Each has both a predicate and a description, so none is invisible.

import { metrics, groups, groupTitle, isRule, items, itemsets, sides, lengthColumn, wording } from "page/data.js";
import { capitalizeText } from "page/format.js";

/** Returns the words of `text` in lower case without accents. In a script without spaces, each character is a word. */
const splitWords = (text) =>
  String(text)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{Extended_Pictographic}]/gu, " $& ")
    .toLowerCase()
    .match(/[\p{L}\p{N}\p{Extended_Pictographic}]+/gu) ?? [];

const searchTexts = items.names.map((name, item) => ` ${splitWords(`${name} ${items.codes[item]}`).join(" ")} `);

/** Returns the items that have a word starting with each word of `text`. Those with whole-word matches come first. */
export function searchItems(text) {
  const words = splitWords(text);
  const hasWords = (item, suffix) => words.every((word) => searchTexts[item].includes(` ${word}${suffix}`));
  return [...searchTexts.keys()]
    .filter((item) => hasWords(item, ""))
    .sort((a, b) => hasWords(b, " ") - hasWords(a, " "));
}

/** Returns the index of the item with `code`, or -1. */
export const findItemIndex = (code) => items.codes.findIndex((other) => String(other) === code);

/** The product fields. Each sets either `searchKey` to free text or `productKey` to an item code. */
export const productFields = [
  ...(isRule ? ["if_", "then_"].map((prefix, index) => [prefix, wording.side_titles[index], [sides[index]]]) : []),
  ["", isRule ? "Either side" : "Product", sides],
].map(([prefix, title, fieldSides]) => ({
  title,
  fieldSides,
  searchKey: `${prefix}search`,
  productKey: `${prefix}product`,
}));

/** Returns the state key of the threshold on `column`. */
export const getThresholdName = (column) => `${column.lower_is_better ? "max" : "min"}_${column.name}`;

export const getThresholdTitle = (column) =>
  `${column.title}${column.number_format === "fraction" ? " %" : ""}, at ${column.lower_is_better ? "most" : "least"}`;

function createItemPredicate(matchingItems, [first, last = first]) {
  const itemSet = new Set(matchingItems);
  const itemsetMask = itemsets.map((set) => set.some((item) => itemSet.has(item)));
  return (row) => itemsetMask[first.codes[row]] || itemsetMask[last.codes[row]];
}

function createValuePredicate(column, isMatch) {
  const valueMask = column.values.map(isMatch);
  return (row) => valueMask[column.codes[row]];
}

function createThresholdPredicate(column, text) {
  // Dividing by 100 can introduce a rounding error at the threshold; shifting the decimal exponent cannot.
  const [digits, exponent] = Number(text).toExponential().split("e");
  const shift = ["fraction", "points"].includes(column.number_format) ? 2 : 0;
  const threshold = Number(`${digits}e${Number(exponent) - shift}`);
  return createValuePredicate(column, (value) => (column.lower_is_better ? value <= threshold : value >= threshold));
}

/** Maps each state key to a function from its value to the filter's description and predicate. */
const FILTER_BUILDERS = Object.fromEntries([
  ...productFields.flatMap(({ title, fieldSides, searchKey, productKey }) => [
    [
      productKey,
      (code) => [
        `${title}: ${items.names[findItemIndex(code)] ?? code}`,
        createItemPredicate([findItemIndex(code)], fieldSides),
      ],
    ],
    [
      searchKey,
      (text) => {
        const predicates = text.split("+").map((term) => createItemPredicate(searchItems(term), fieldSides));
        return [`${title}: names with “${text}”`, (row) => predicates.every((predicate) => predicate(row))];
      },
    ],
  ]),
  [
    "group",
    (name) => [`${capitalizeText(groupTitle)}: ${name}`, createValuePredicate(groups, (other) => other === name)],
  ],
  [
    "customer",
    (text) => [
      `Customer: ${text}`,
      createValuePredicate(
        groups,
        (_, group) => String(groups.cells[group].at(-1)).trim().toLowerCase() === text.trim().toLowerCase(),
      ),
    ],
  ],
  [
    "size",
    (range) => {
      const [minLength, maxLength = minLength] = range.split("-").map(Number);
      return [
        `Number of products: ${range.replace("-", " to ")}`,
        createValuePredicate(lengthColumn, (length) => minLength <= length && length <= maxLength),
      ];
    },
  ],
  ...metrics.map((column) => [
    getThresholdName(column),
    (text) => [`${getThresholdTitle(column)}: ${text}`, createThresholdPredicate(column, text)],
  ]),
]);

export const getActiveFilters = (state) =>
  Object.entries(FILTER_BUILDERS)
    .filter(([key]) => state[key])
    .map(([key, buildFilter]) => {
      const [description, predicate] = buildFilter(state[key]);
      return { key, description, predicate };
    });

export const filterRows = (rows, filters) =>
  filters.reduce((matchingRows, { predicate }) => matchingRows.filter(predicate), rows);
