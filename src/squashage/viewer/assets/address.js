// What the page shows, and its spelling after the "#", as in #view=table&class=Spell&sort=level.
// An address has a `view`, and for
//   classes: the chosen `group`
//   table:   the `group`, `sort` and `descending`, and to keep some rows a `field` and a `value`,
//            which with `inside` may lie at any depth of that field
//   query:   the `query`'s text
//   records: the chosen `record` and its `iri`, and the classes to draw as `only` or `hide`
// Records and classes go by name, so that an address still works when the graph is built again.

function hashOf(address) {
  const { view, group, iri, only, hide, field, value, sort, descending, query } = address;
  const parts = new URLSearchParams({ view });
  const order = descending ? "descending" : undefined;
  const inside = address.inside && field !== undefined ? "yes" : undefined;
  const plain = { class: group?.key, record: iri, field, value, inside, sort, order, query };
  for (const [name, text] of Object.entries(plain)) if (text !== undefined) parts.set(name, text);
  if (only?.length === 0) parts.set("only", "");
  for (const each of only ?? []) parts.append("only", each.key);
  for (const each of hide ?? []) parts.append("hide", each.key);
  return `#${parts.toString().replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

/** Anyone may have typed `hash`. What the graph lacks is left out, and named in `unknown`. */
function addressFrom(graph, hash) {
  const parts = new URLSearchParams(hash.slice(1));
  const text = (name) => parts.get(name) ?? undefined;
  const unknown = [];
  function classes(name) {
    if (!parts.has(name)) return undefined;
    const keys = parts.getAll(name).filter(Boolean);
    for (const key of keys) if (!graph.classByKey.has(key)) unknown.push(`class “${key}”`);
    return [...new Set(keys)].map((key) => graph.classByKey.get(key)).filter(Boolean);
  }

  const view = text("view") ?? (parts.has("record") ? "records" : "classes");
  if (view === "records") {
    const address = { view, only: classes("only"), hide: classes("hide"), unknown };
    const iri = text("record");
    const record = graph.iris.indexOf(iri);
    if (record >= 0) return { ...address, record, iri };
    if (iri !== undefined) unknown.push(`record “${iri}”`);
    return address;
  }
  const group = classes("class")?.[0];
  if (view === "table" && graph.classes.length) {
    const rows = { field: text("field"), value: text("value"), inside: parts.has("inside") };
    const order = { sort: text("sort"), descending: text("order") === "descending" };
    return group
      ? { view, group, ...rows, ...order, unknown }
      : { view, group: graph.classes[0], unknown };
  }
  if (view === "run" && graph.run) return { view, unknown };
  if (view === "query" && graph.queryHelp) return { view, query: text("query"), unknown };
  if (view !== "classes") unknown.push(`view “${view}”`);
  return { view: "classes", group, unknown };
}

function visibleClasses(graph, { only = graph.classes, hide = [] }) {
  return only.filter((group) => !hide.includes(group));
}

/** The shorter way to say that just these classes are drawn. */
function filterOf(graph, visible) {
  const hide = graph.classes.filter((group) => !visible.includes(group));
  return visible.length < hide.length ? { only: visible, hide: [] } : { only: undefined, hide };
}
