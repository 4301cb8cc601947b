// A class's records turned into fields, each with every record's values, and the order of values.
// A leaf is a value that holds no others: a string, a literal, an IRI or a link.

const MOST_NESTED_FIELDS = 2000;
const NUMBER_TYPES = /^(decimal|double|float|long|int|short|byte|unsigned\w+|\w*[iI]nteger)$/;
const DATE_TYPES = /^(date|dateTime|dateTimeStamp|gYear|gYearMonth)$/;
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

/** Where a leaf stands among others: numbers by size, then dates by time, then text. */
function sortKey(graph, leaf) {
  const text = leafText(graph, leaf);
  if (NUMBER_TYPES.test(leaf.type)) {
    // A double would make one number of two long ids.
    const size = /^-?\d{16,}$/.test(text) ? BigInt(text) : Number(text.replace("INF", "Infinity"));
    if (!Number.isNaN(size)) return { scale: 0, size, text };
  }
  if (DATE_TYPES.test(leaf.type)) {
    // A time with no zone is taken as UTC, so that the order is the same for every reader.
    const size = Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
    if (!Number.isNaN(size)) return { scale: 1, size, text };
  }
  return { scale: 2, size: 0, text };
}

function compareKeys(one, other) {
  if (one.scale !== other.scale) return one.scale - other.scale;
  if (one.size < other.size) return -1;
  if (one.size > other.size) return 1;
  return one.scale === 2 ? compareText(one.text, other.text) : 0;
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

  /** This field and those inside it, leaving out any that only hold others. */
  flattened() {
    const inside = [...this.children.values()].flatMap((child) => child.flattened());
    return this.leaves.size ? [this, ...inside] : inside;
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
    if (isLeaf(value)) return field.add(record, value);
    for (const item of value.list ?? []) add(record, field, item);
    for (const [name, values] of value.fields ?? []) {
      const child = childOf(field, value.map ? "*" : name);
      if (child) for (const each of values) add(record, child, each);
    }
  }
  await graph.eachRecord(group.first, group.size, (record, fields) => add(record, top, { fields }));
  return top.flattened();
}
