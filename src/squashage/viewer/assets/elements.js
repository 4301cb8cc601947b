"use strict";
// Data reaches the document only through `element`, as text nodes. Nothing is parsed as HTML.

const byId = (id) => document.getElementById(id);
const formatted = (number) => number.toLocaleString("en-US");
const counted = (number, one, many = `${one}s`) =>
  `${formatted(number)} ${number === 1 ? one : many}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null && child !== false));
  return made;
}

const faint = (text) => element("p", { className: "faint" }, text);
const heading = (text) => element("h3", {}, text);
const linkButton = (onclick, ...children) =>
  element("button", { className: "link", onclick }, ...children);

function dot(group) {
  const made = element("span", { className: "dot" });
  made.style.background = group.css;
  return made;
}

/** Fills `parent` a page at a time, so that a list of a million items costs what is shown. */
function paged(parent, items, render, pageSize = 25) {
  let shown = 0;
  const more = linkButton(() => showNext(Math.max(pageSize, 200)));
  function showNext(count) {
    more.remove();
    parent.append(...items.slice(shown, shown + count).map((item) => render(item)));
    shown += count;
    more.textContent = `Show more (${formatted(items.length - shown)} left)`;
    if (shown < items.length) parent.append(more);
  }
  showNext(pageSize);
  return parent;
}

function table(items, cellsOf) {
  const row = (item) => element("tr", {}, cellsOf(item).map((cell) => element("td", {}, cell)));
  return paged(element("table", {}), items, row, 60);
}

function showDetails(...children) {
  byId("details").replaceChildren(...children.flat().filter(Boolean));
  byId("details").scrollTop = 0;
}
