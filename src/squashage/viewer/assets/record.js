// One record's panel: its values, and its neighbours in groups by class and field.

const FIRST_NEIGHBOURS_LISTED = 10;
/** With more links than this, the groups start closed, so that all of them are in sight. */
const MOST_LINKS_OPEN = 40;
const DIFFERENCES_SHOWN = 2;
const LONGEST_DIFFERENCE = 40;

/** For a record whose label, or lack of one, is shared in its class and `records`: a sharer. */
function namesakesAmong(graph, records) {
  const namesakes = new Map();
  const keyOf = (record) => `${graph.classOf[record]} ${graph.ownLabels[record]}`;
  for (const same of grouped(records, keyOf).values()) {
    if (same.length > 1) same.forEach((record, at) => namesakes.set(record, same[at ? at - 1 : 1]));
  }
  return namesakes;
}

/** A record's values that say something in a few words, each as "born: 1970". */
async function briefValues(graph, record) {
  const lines = new Set();
  eachLeaf((await graph.valuesOf(record)).fields, (leaf, name) => {
    const text = leafText(graph, leaf);
    const isBareId = typeof leaf === "number" && text === graph.shortNames[leaf];
    if (isBareId || text.length > SHORTEST_PROSE || isNameOf(graph, record, text)) return;
    lines.add(`${name}: ${shortened(text, LONGEST_DIFFERENCE)}`);
  });
  return lines;
}

/** "Person/7 · born: 1970": the end of a record's IRI, and values that its namesake lacks. */
function distinction(graph, record, namesake) {
  const hint = element("span", { className: "hint" });
  // Without a label, the end of the IRI is shown already.
  const parts = graph.ownLabels[record] ? [graph.shortNames[record]] : [];
  Promise.all([briefValues(graph, record), briefValues(graph, namesake)]).then(([own, others]) => {
    const differences = [...own].filter((line) => !others.has(line)).slice(0, DIFFERENCES_SHOWN);
    hint.textContent = [...parts, ...differences].join(" · ");
  });
  return hint;
}

function neighbourGroup(app, links, isOpen, target) {
  const { graph } = app;
  const { field } = links[0];
  const group = graph.groupOf(links[0].record);
  const summary = element(
    "summary",
    {},
    `${group.name} `,
    element("span", { className: "faint" }, field),
    element("span", { className: "count" }, formatted(links.length)),
  );
  const made = element("details", { className: "neighbours", open: isOpen }, summary);
  function fill() {
    const records = graph.sortedByLabel(links.map(({ record }) => record));
    const namesakes = namesakesAmong(graph, records);
    const row = (record) => {
      const hint = namesakes.has(record) && distinction(graph, record, namesakes.get(record));
      return element("div", { className: "neighbour" }, recordLink(app, record), hint);
    };
    if (target !== undefined && records.length > 1) {
      const value = graph.iris[target];
      const rows = { view: "table", group, field: pathStep(field), value, inside: true };
      made.append(element("div", { className: "faint" }, linkTo(rows, "Show these as a table")));
    }
    made.append(paged(element("div", {}), records, row, FIRST_NEIGHBOURS_LISTED));
  }
  if (isOpen) fill();
  else made.addEventListener("toggle", fill, { once: true });
  return made;
}

/** `target` is given for the links that lead to it. The largest group comes first. */
function neighbourSection(app, title, links, target) {
  if (!links.length) return null;
  const keyOf = ({ record, field }) => `${app.graph.groupOf(record).key} ${field}`;
  const groups = [...grouped(links, keyOf).values()].sort(
    (one, other) => other.length - one.length || compareText(keyOf(one[0]), keyOf(other[0])),
  );
  const isOpen = groups.length === 1 || links.length <= MOST_LINKS_OPEN;
  const records = new Set(links.map(({ record }) => record));
  return element(
    "section",
    {},
    heading(`${title} (${formatted(records.size)})`),
    paged(element("div", {}), groups, (group) => neighbourGroup(app, group, isOpen, target), 50),
  );
}

/** Long values scroll in a box of their own, so that what links here stays in sight. */
function boxed(values) {
  const box = element("div", { className: "values boxed" }, values);
  const open = linkButton(() => box.classList.remove("boxed"), "Unfold the values");
  const watcher = new ResizeObserver(() => (open.hidden = box.scrollHeight <= box.clientHeight));
  for (const each of [box, values]) watcher.observe(each);
  return [box, open];
}

function recordDetails(app, record, { types, fields }) {
  const { graph } = app;
  const group = graph.groupOf(record);
  const otherTypes = types.filter((name) => name !== group.name).join(", ");
  const values = fields.length ? fieldList(app, fields) : faint("None.");
  const sources = neighbourSection(app, "Linked from", graph.linksTo(record), record);
  return panel(
    panelTitle(graph.labels[record]),
    element("p", { className: "iri" }, graph.iris[record]),
    element(
      "p",
      {},
      linkTo({ view: "classes", group }, dot(group), group.name),
      otherTypes && element("span", { className: "faint" }, ` · ${otherTypes}`),
    ),
    isStandIn(graph, record) && faint("This is not in the dump. Its values come from links to it."),
    heading("Values"),
    sources ? boxed(values) : element("div", { className: "values" }, values),
    sources,
    neighbourSection(app, "Links to", graph.linksFrom(record)),
  );
}
