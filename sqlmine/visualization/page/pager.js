// Paginates a long list.

import { getElement, createElement } from "page/dom.js";
import { formatInteger } from "page/format.js";
import { updateState, state } from "page/state.js";

const PAGE_SIZE = 15;

function goToPage(page) {
  updateState({ page });
  if (getElement("status").getBoundingClientRect().top < 0) getElement("status").scrollIntoView();
}

/** Renders the current page of `list` with `renderRows`, followed by the pagination buttons. */
export function renderPage(list, renderRows) {
  if (list.length === 0) return [];
  const pageCount = Math.ceil(list.length / PAGE_SIZE);
  // A link to a row has no page number.
  const requestedPage = parseInt(state.page) || Math.floor(list.indexOf(Number(state.open)) / PAGE_SIZE) + 1;
  const page = Math.min(Math.max(requestedPage, 1), pageCount);
  const start = (page - 1) * PAGE_SIZE;
  const pageRows = [...list.slice(start, start + PAGE_SIZE)];
  const hasPage = (number) => number >= 1 && number <= pageCount;
  const renderButton = (id, text, targetPage) =>
    createElement(
      "button",
      {
        id,
        "data-focus": id,
        type: "button",
        // Unlike a disabled button, this one keeps the keyboard focus on the first and last page.
        "aria-disabled": String(!hasPage(targetPage)),
        onclick: () => hasPage(targetPage) && goToPage(targetPage),
      },
      text,
    );
  const rangeText = `${formatInteger(start + 1)} to ${formatInteger(start + pageRows.length)} of ${formatInteger(list.length)}`;
  const pager = [
    renderButton("previous", "Previous", page - 1),
    renderButton("next", "Next", page + 1),
    createElement("span", { id: "shown", class: "muted" }, rangeText),
  ];
  return [renderRows(pageRows, page), pageCount > 1 && createElement("div", { class: "pager" }, pager)];
}
