// DOM helpers. Strings become only text nodes and attribute values, so a label cannot inject markup.

export const getElement = (id) => document.getElementById(id);

const isPresent = (part) => part !== undefined && part !== null && part !== false;

/** A function in `attributes` is an event handler. `children` is flattened; null, undefined and false are skipped. */
export function createElement(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (isPresent(value)) node.setAttribute(name, value);
  }
  return setChildren(node, children);
}

export function setChildren(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return node;
}

/** A template tag whose values may be elements: interpolateNodes`Baskets with ${link}`. */
export const interpolateNodes = (texts, ...values) => texts.map((text, index) => [text, values[index]]);
