"use strict";
// Data reaches the document only through `element`, as text nodes. Nothing is parsed as HTML.

const byId = (id) => document.getElementById(id);
const formatted = (number) => number.toLocaleString("en-US");
const counted = (number, one, many = `${one}s`) =>
  `${formatted(number)} ${number === 1 ? one : many}`;

/** A map from each key to the items that have it. */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null && child !== false));
  return made;
}

const faint = (text) => element("p", { className: "faint" }, text);
const heading = (text) => element("h3", {}, text);
const linkButton = (onclick, ...children) =>
  element("button", { className: "link", onclick }, ...children);
const linkTo = (address, ...children) => element("a", { href: hashOf(address) }, ...children);

function dot(group) {
  const made = element("span", { className: "dot" });
  made.style.background = group.css;
  return made;
}

/** Fills `parent` a page at a time, so that a list of a million items costs what is shown. */
function paged(parent, items, render, pageSize = 25) {
  let shown = 0;
  const more = linkButton(() => {
    // The button moves to the end of the list, and focus stays where the reader was.
    const [first] = showNext(Math.max(pageSize, 200));
    first.tabIndex = first.matches("a, button") ? 0 : -1;
    first.focus({ preventScroll: true });
  });
  more.classList.add("more");
  function showNext(count) {
    more.remove();
    const added = items.slice(shown, shown + count).map((item, at) => render(item, shown + at));
    parent.append(...added);
    shown += count;
    more.textContent = `Show more (${formatted(items.length - shown)} left)`;
    if (shown < items.length) parent.append(more);
    return added;
  }
  showNext(pageSize);
  return parent;
}

function table(items, cellsOf) {
  const row = (item) =>
    element(
      "tr",
      {},
      cellsOf(item).map((cell) => element("td", {}, cell)),
    );
  return paged(element("table", {}), items, row, 60);
}

/** The heading of a panel. Focus moves to it, so that Tab goes on from what was just opened. */
const panelTitle = (text) => element("h2", { tabIndex: -1 }, text);

const panel = (...children) => element("div", {}, children.flat().filter(Boolean));

const shortened = (text, longest) =>
  text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
