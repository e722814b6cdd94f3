// The UI state. It is stored in the URL fragment, so reloads, links and the Back button preserve it.

import { createElement } from "page/dom.js";

const listeners = [];

const parseHash = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const buildHash = (values) =>
  `#${new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? "") !== ""))}`;

export let state = parseHash(location.hash);

export const addStateListener = (listener) => listeners.push(listener);

function loadState(hash, followedLink) {
  state = parseHash(hash);
  for (const listener of listeners) listener({ followedLink });
}

/** Applies `changes` without adding a history entry. It resets `page` and `open` unless `changes` sets them. */
export function updateState(changes) {
  const hash = buildHash({ ...state, page: "", open: "", ...changes });
  loadState(hash, false);
  history.replaceState(null, "", hash);
}

/** Renders a link that replaces the whole state with `targetState`, so no earlier filter hides the link's rows. */
export function renderLink(targetState, text, attributes = {}) {
  const href = buildHash(targetState);
  // A link to the current fragment fires no hashchange event.
  const onclick = () => void (href === location.hash && loadState(href, true));
  return createElement("a", { href, onclick, ...attributes }, text);
}

addEventListener("hashchange", () => loadState(location.hash, true));
