// A class's records turned into fields, each with every record's values.
// A leaf is a value that holds no others: a string, a literal, an IRI or a link.

const MOST_NESTED_FIELDS = 2000;
const SHORTEST_PROSE = 70;
const STEP = " › ";

const isLeaf = (value) => !value.fields && !value.list;

/** Calls `visit(leaf, name)`, with the name of the innermost field that holds the leaf. */
function eachLeaf(fields, visit) {
  function walk(value, name) {
    if (value.list) for (const item of value.list) walk(item, name);
    else if (value.fields) eachLeaf(value.fields, visit);
    else visit(value, name);
  }
  for (const [name, values] of fields) for (const value of values) walk(value, name);
}

/** What a reader sees of a leaf. */
function leafText(graph, leaf) {
  return typeof leaf === "number" ? graph.labels[leaf] : (leaf.literal ?? leaf.iri ?? leaf);
}

/** What tells a leaf from the others, and stands for it in an address. */
function leafKey(graph, leaf) {
  return typeof leaf === "number" ? graph.iris[leaf] : leafText(graph, leaf);
}

/** Whether a value only repeats its record's label, or the end of its IRI. */
function isNameOf(graph, record, text) {
  const tail = text.startsWith("/") ? text : `/${text}`;
  return text === graph.labels[record] || graph.iris[record].endsWith(tail);
}

function kindOf(leaf) {
  if (typeof leaf === "string") return "text";
  if (typeof leaf === "number") return "link";
  return leaf.type ?? "IRI";
}

/** A field's name in an address: a step of a JSON pointer. */
const pathStep = (name) => name.replaceAll("~", "~0").replaceAll("/", "~1");

/** One field of a class, at any depth. The entries of a map count as one field, called `*`. */
class Field {
  constructor(group, path) {
    this.group = group;
    this.path = path;
    this.name = path.join(STEP);
    this.id = path.map(pathStep).join("/");
    this.children = new Map();
    /** For each record that has the field, its leaves. */
    this.leaves = new Map();
    /** The records that have it, with a leaf or with an object. */
    this.holders = new Set();
    this.kinds = new Set();
    this.hasSeveral = false;
  }

  add(record, leaf) {
    this.kinds.add(kindOf(leaf));
    const earlier = this.leaves.get(record);
    if (earlier) {
      earlier.push(leaf);
      this.hasSeveral = true;
    } else this.leaves.set(record, [leaf]);
  }

  /** The fields inside it, at every depth. */
  flattened() {
    return [...this.children.values()].flatMap((child) => [child, ...child.flattened()]);
  }
}

/** The fields of a class, in the order in which its records have them. */
async function readFields(graph, group) {
  const top = new Field(group, []);
  let nested = 0;
  function childOf(parent, name) {
    if (!parent.children.has(name)) {
      if (parent !== top && ++nested > MOST_NESTED_FIELDS) return undefined;
      parent.children.set(name, new Field(group, [...parent.path, name]));
    }
    return parent.children.get(name);
  }
  function add(record, field, value) {
    field.holders.add(record);
    if (isLeaf(value)) return field.add(record, value);
    if (value.fields) field.kinds.add(value.map ? "map" : "object");
    for (const item of value.list ?? []) add(record, field, item);
    for (const [name, values] of value.fields ?? []) {
      const child = childOf(field, value.map ? "*" : name);
      if (child) for (const each of values) add(record, child, each);
    }
  }
  await graph.eachRecord(group.first, group.size, (record, fields) => add(record, top, { fields }));
  return top.flattened();
}
