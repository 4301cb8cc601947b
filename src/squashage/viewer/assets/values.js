// A record's values and neighbours, as elements.

const OPEN_DEPTH = 3;
const LONGEST_TEXT = 1500;
// Values past this many are built when they are opened, so that a huge record shows at once.
const EAGER_VALUES = 400;

function recordLink(app, record) {
  const group = app.graph.groupOf(record);
  const link = linkButton(() => app.openRecord(record), dot(group), app.graph.labels[record]);
  link.title = group.name;
  return link;
}

function textValue(text, className) {
  const made = element("span", { className }, text.slice(0, LONGEST_TEXT));
  if (text.length > LONGEST_TEXT) {
    made.append("… ", linkButton(() => made.replaceChildren(text), "Show all"));
  }
  return made;
}

function iriValue(iri) {
  if (!/^https?:\/\//i.test(iri)) return textValue(iri, "text");
  return element("a", { href: iri, target: "_blank", rel: "noopener noreferrer" }, iri);
}

function fieldList(app, fields) {
  let built = 0;

  function value(shown, depth) {
    built++;
    if (typeof shown === "string") return textValue(shown || '""', "text");
    if (typeof shown === "number") return recordLink(app, shown);
    if ("iri" in shown) return iriValue(shown.iri);
    if ("literal" in shown) {
      return Object.assign(textValue(shown.literal, "literal"), { title: shown.type });
    }
    const size = (shown.list ?? shown.fields).length;
    if (!size) return faint("empty");
    const build = (level) => (shown.list ? items(shown.list, level) : object(shown.fields, level));
    if (depth <= OPEN_DEPTH && built < EAGER_VALUES) return build(depth);
    const summary = element("summary", {}, counted(size, shown.list ? "item" : "field"));
    const closed = element("details", {}, summary);
    const open = () => {
      built = 0;
      closed.append(build(1));
    };
    closed.addEventListener("toggle", open, { once: true });
    return closed;
  }

  const items = (list, depth) =>
    paged(element("ol", {}), list, (item) => element("li", {}, value(item, depth)), 12);

  function object(members, depth) {
    const field = ([name, values]) => {
      const nested = values.some((shown) => shown.fields || shown.list);
      const cell = element("dd", { className: nested ? "nested" : "" });
      paged(cell, values, (shown) => element("div", {}, value(shown, depth + 1)), 12);
      return element("div", {}, element("dt", {}, name), cell);
    };
    return paged(element("dl", {}), members, field, 100);
  }

  return object(fields, 0);
}

function neighbourList(app, title, records, fieldOf) {
  if (!records.length) return [];
  const row = (record) =>
    element(
      "div",
      { className: "neighbour" },
      recordLink(app, record),
      element("span", { className: "faint name" }, fieldOf(record)),
    );
  return [heading(`${title} (${formatted(records.length)})`), paged(element("div", {}), records, row)];
}

function recordDetails(app, record, { types, fields }) {
  const { graph } = app;
  const group = graph.groupOf(record);
  const otherTypes = types.filter((name) => name !== group.name).join(", ");
  return [
    element("h2", {}, graph.labels[record]),
    element("p", { className: "iri" }, graph.iris[record]),
    element(
      "p",
      {},
      linkButton(() => app.openClass(group), dot(group), group.name),
      otherTypes && element("span", { className: "faint" }, ` · ${otherTypes}`),
    ),
    heading("Values"),
    fields.length ? fieldList(app, fields) : faint("None."),
    ...neighbourList(app, "Links to", graph.targets[record], (to) => graph.fieldBetween(record, to)),
    ...neighbourList(app, "Linked from", graph.sources[record], (from) =>
      graph.fieldBetween(from, record),
    ),
  ];
}
