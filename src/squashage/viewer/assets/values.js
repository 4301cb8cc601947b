// A record's values, as elements.

const OPEN_DEPTH = 3;
const LONGEST_TEXT = 1500;
// Values past this many are built when they are opened, so that a huge record shows at once.
const EAGER_VALUES = 400;

/** A link's target that the dump lacks has no type, and an IRI that the run made up. */
function isStandIn(graph, record) {
  const isMadeUp = graph.instanceBases.some((base) => graph.iris[record].startsWith(base));
  return isMadeUp && graph.groupOf(record).kind === "untyped" && graph.sources[record].length > 0;
}

const absentNote = () => element("span", { className: "faint" }, " (not in the dump)");

function recordLink(app, record) {
  const group = app.graph.groupOf(record);
  const link = linkTo(app.addressOf(record), dot(group), app.graph.labels[record]);
  link.title = group.name;
  if (isStandIn(app.graph, record)) link.append(absentNote());
  return link;
}

function textValue(text, className) {
  const made = element("span", { className }, text.slice(0, LONGEST_TEXT));
  if (text.length > LONGEST_TEXT) {
    made.append(
      "… ",
      linkButton(() => made.replaceChildren(text), "Show all"),
    );
  }
  return made;
}

function iriValue(graph, iri) {
  // A run made this IRI up for a record that it did not find, so the web has no such page.
  const base = graph.instanceBases.find((start) => iri.startsWith(start));
  if (base) return element("span", { title: iri }, iri.slice(base.length), absentNote());
  if (!/^https?:\/\//i.test(iri)) return textValue(iri, "text");
  const properties = { className: "web", href: iri, target: "_blank", rel: "noopener noreferrer" };
  return element("a", properties, iri);
}

function fieldList(app, fields) {
  let built = 0;

  function value(shown, depth) {
    built++;
    if (typeof shown === "string") return textValue(shown || '""', "text");
    if (typeof shown === "number") return recordLink(app, shown);
    if ("iri" in shown) return iriValue(app.graph, shown.iri);
    if ("literal" in shown) {
      return Object.assign(textValue(shown.literal, "literal"), { title: shown.type });
    }
    const size = (shown.list ?? shown.fields).length;
    if (!size) return faint("empty");
    const build = (level) => (shown.list ? items(shown, level) : object(shown.fields, level));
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

  function items({ list, positions }, depth) {
    const item = (shown, at) =>
      element("li", { value: positions?.[at] ?? at + 1 }, value(shown, depth));
    return paged(element("ol", {}), list, item, 12);
  }

  function object(members, depth) {
    const field = ([name, values]) => {
      const nested = values.some((shown) => shown.fields || shown.list);
      const cell = element("dd", { className: nested ? "nested" : "" });
      const className = nested && values.length > 1 ? "item" : "";
      paged(cell, values, (shown) => element("div", { className }, value(shown, depth + 1)), 12);
      return element("div", {}, element("dt", {}, name), cell);
    };
    return paged(element("dl", {}), members, field, 100);
  }

  return object(fields, 0);
}
