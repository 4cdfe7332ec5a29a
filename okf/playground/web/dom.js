// Building elements. Text only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const figure = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");
const plural = (count, one, many = `${one}s`) => `${figure(count)} ${count === 1 ? one : many}`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** `spec` is a tag with classes, as in "p.muted". An attribute that is a function is a listener. */
function el(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  return furnish(document.createElement(tag), classes, attributes, children);
}

function svg(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

function furnish(element, classes, attributes, children) {
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and what is false or empty is skipped. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** A list that shows its first rows, and says how many more a button brings. */
function longList(items, rowOf, first = 12) {
  const list = el("ul.rows");
  const more = el("button.more", { type: "button", click: () => show(100) });
  function show(count) {
    const start = list.childElementCount;
    list.append(...items.slice(start, start + count).map((item) => el("li", null, rowOf(item))));
    const rest = items.length - list.childElementCount;
    more.textContent = rest > 100 ? `Show 100 of ${figure(rest)} more` : `Show ${rest} more`;
    more.hidden = !rest;
    if (start) list.children[start].querySelector("summary, a")?.focus();
  }
  show(first);
  return el("div", null, list, more);
}

function section(title, count, hint, ...children) {
  return el(
    "section.box",
    null,
    el("h2", null, title, count != null && el("span.count", null, figure(count))),
    hint && el("p.hint", null, hint),
    children,
  );
}

function table(headings, rows) {
  const head = el(
    "tr",
    null,
    headings.map((heading) => el("th", { scope: "col" }, heading)),
  );
  return el(
    "div.scrolls",
    { tabindex: 0 },
    el("table", null, el("thead", null, head), el("tbody", null, rows)),
  );
}

const cells = (...contents) => contents.map((content) => el("td", null, content));
const tag = (text, tone = "") => el(`span.tag.${tone}`, null, text);
const empty = (text) => el("p.empty", null, text);
const stat = (number, label) => el("div.stat", null, el("b", null, figure(number)), el("span", null, label));

function bar(part, whole, tone = "") {
  const filled = el(`i.${tone}`);
  filled.style.width = part ? `max(3px, ${Math.min(100, (100 * part) / whole)}%)` : "0";
  return el("span.meter", { "aria-hidden": "true" }, filled);
}
