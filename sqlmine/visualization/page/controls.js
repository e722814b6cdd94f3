// The filter form. Each field's name is the state key that it sets.

import { data, metrics, groups, groupTitle, hasGroups, isNextBaskets, items, lengthColumn } from "page/data.js";
import { getElement, createElement, setChildren } from "page/dom.js";
import { findItemIndex, getThresholdName, getThresholdTitle, productFields, searchItems } from "page/filter.js";
import { capitalizeText, formatInteger } from "page/format.js";
import { sortableColumns } from "page/order.js";
import { updateState, state } from "page/state.js";

const MAX_SUGGESTIONS = 8;
const form = getElement("filters");

const renderField = (title, control, attributes = {}) => createElement("label", attributes, title, control);

function renderSelect(title, name, options) {
  const optionElements = options.map(([value, text]) => createElement("option", { value }, text));
  return renderField(title, createElement("select", { name }, optionElements));
}

const renderThresholdField = (column) =>
  renderField(
    getThresholdTitle(column),
    createElement("input", { name: getThresholdName(column), type: "number", step: "any" }),
    { title: column.description },
  );

/** Renders a search input, followed by a button for each suggested product. */
function renderProductField({ title, fieldSides, searchKey, productKey }) {
  const usedItemsets = fieldSides.flatMap((side) => [...new Set(side.codes)].map((code) => side.values[code]));
  const fieldItems = new Set(usedItemsets.flat());
  const suggestions = createElement("div", { class: "suggestions", role: "group", "aria-label": "Suggested products" });
  const input = createElement("input", {
    name: searchKey,
    type: "search",
    autocomplete: "off",
    placeholder: "Words of a product's name",
  });
  function selectItem(item) {
    updateState({ [searchKey]: "", [productKey]: items.codes[item] });
    input.focus();
    input.select();
  }
  input.oninput = (event) => {
    event.stopPropagation();
    updateState({ [searchKey]: input.value, [productKey]: "" });
    const matches = input.value.trim() ? searchItems(input.value).filter((item) => fieldItems.has(item)) : [];
    // Safari does not focus a clicked button, so a mousedown on it would close the list before the click.
    const onmousedown = (mouseEvent) => mouseEvent.preventDefault();
    setChildren(
      suggestions,
      matches
        .slice(0, MAX_SUGGESTIONS)
        .map((item) =>
          createElement("button", { type: "button", onmousedown, onclick: () => selectItem(item) }, items.names[item]),
        ),
      matches.length > MAX_SUGGESTIONS &&
        createElement("small", {}, `${formatInteger(matches.length - MAX_SUGGESTIONS)} more. Type another word.`),
    );
  };
  function onkeydown(event) {
    const targets = [input, ...suggestions.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) targets[targets.indexOf(event.target) + step]?.focus();
    else if (event.key === "Escape" || (event.key === "Enter" && event.target === input)) {
      input.focus();
      setChildren(suggestions);
    } else return;
    event.preventDefault();
  }
  return createElement("div", { class: "product-field", onkeydown }, renderField(title, input), suggestions);
}

export function buildControls() {
  const lengths = [...new Set(lengthColumn.codes)].sort((a, b) => a - b);
  const primaryFields = [
    isNextBaskets &&
      renderField("Customer", createElement("input", { name: "customer", type: "search", autocomplete: "off" })),
    productFields.map(renderProductField),
    hasGroups &&
      !isNextBaskets &&
      renderSelect(capitalizeText(groupTitle), "group", [["", "All"], ...groups.values.map((name) => [name, name])]),
    renderSelect(
      "Sort by",
      "sort",
      sortableColumns.map((column) => [column.name, column.title]),
    ),
    renderSelect("Order", "direction", [
      ["descending", "Descending"],
      ["ascending", "Ascending"],
    ]),
  ];
  const secondaryFields = [
    data.hasLists &&
      renderSelect("Number of products", "size", [
        ["", "Any"],
        ...lengths.map((length) => [length, `Exactly ${length}`]),
        ...lengths.slice(1, -1).map((length) => [`${lengths[0]}-${length}`, `At most ${length}`]),
      ]),
    metrics.filter((column) => column.is_main && column.name !== "expected_count").map(renderThresholdField),
  ];
  setChildren(
    form,
    createElement("div", { class: "fields" }, primaryFields),
    createElement(
      "details",
      { open: innerWidth > 720 },
      createElement("summary", {}, "More filters"),
      createElement("div", { class: "fields" }, secondaryFields),
    ),
  );
  form.oninput = ({ target }) =>
    updateState({ ...(target.name === "sort" && { direction: "" }), [target.name]: target.value });
  form.onsubmit = (event) => event.preventDefault();
}

/** Synchronizes the fields with the state and the effective sort `order`. */
export function updateControls(order) {
  const values = { ...state, sort: order.column.name, direction: order.descending ? "descending" : "ascending" };
  for (const { searchKey, productKey } of productFields)
    values[searchKey] ??= items.names[findItemIndex(state[productKey])];
  for (const suggestions of form.querySelectorAll(".suggestions")) setChildren(suggestions);
  for (const control of form.querySelectorAll("[name]")) {
    const value = values[control.name] ?? "";
    if (control.value !== value) control.value = value;
  }
}
