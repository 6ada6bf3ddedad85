export const byId = (id) => document.getElementById(id);

// el makes an element. Children may be nested in arrays; a string is always text, and a falsy child is left out.
export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const PAGE = 100;

// pagedList draws a long list a page at a time. drawItem gets an item and its index.
export function pagedList(tag, className, items, drawItem) {
  const list = el(tag, { className });
  const more = el("button", { className: "more", onclick: () => addPage().focus() });
  function addPage() {
    const from = list.children.length;
    const page = items.slice(from, from + PAGE).map((item, i) => el("li", { tabIndex: -1 }, drawItem(item, from + i)));
    list.append(...page);
    more.hidden = list.children.length === items.length;
    more.textContent = `Show more (${items.length - list.children.length} left)`;
    return page[0];
  }
  addPage();
  return [list, more];
}
