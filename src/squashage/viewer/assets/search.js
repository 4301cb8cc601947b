// Finds records by the words in their labels, values and IRIs, and in the labels that they link to.

// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN_LETTERS = {
  ł: "l",
  ø: "o",
  đ: "d",
  ð: "d",
  ħ: "h",
  ŧ: "t",
  ı: "i",
  ς: "σ",
  ß: "ss",
  æ: "ae",
  œ: "oe",
  þ: "th",
  "’": "'",
};
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");
const EXCERPT_BEFORE = 24;
const EXCERPT_AFTER = 50;

/** "Łódź" becomes "lodz". */
function searchable(text) {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return bare.replace(SPECIAL_LETTER, (letter) => PLAIN_LETTERS[letter]);
}

const wordsOf = (query) =>
  searchable(query)
    .split(/[\s,]+/)
    .filter(Boolean);

/** Calls `visit(text, name, isLink)` for each value of a record, and each key of its maps. */
function eachText(graph, fields, visit) {
  function walk(value, name) {
    if (typeof value === "number") return visit(graph.labels[value], name, true);
    if (value.iri) return visit(withoutBase(graph, value.iri), name);
    if (isLeaf(value)) return visit(value.literal ?? value, name);
    for (const item of value.list ?? []) walk(item, name);
    for (const [key, values] of value.fields ?? []) {
      if (value.map) visit(key, name);
      for (const each of values) walk(each, name ?? key);
    }
  }
  walk({ fields });
}

function withoutBase(graph, iri) {
  const base = graph.instanceBases.find((start) => iri.startsWith(start));
  return iri.slice(base?.length ?? 0);
}

/** Each IRI without the start that it shares with the others of its site, which tells nothing. */
function ownParts(graph) {
  const parts = graph.iris.map((iri) => withoutBase(graph, iri));
  const siteOf = (record) => /^(\w+:\/\/[^/]*\/|urn:\w+:)/.exec(parts[record])?.[0];
  for (const [site, records] of grouped(parts.keys(), siteOf)) {
    if (!site || records.length === 1) continue;
    let shared = parts[records[0]].replace(/[^/:]*\/?$/, "");
    for (const record of records) {
      while (!parts[record].startsWith(shared)) shared = shared.replace(/[^/:]*.$/, "");
    }
    for (const record of records) parts[record] = parts[record].slice(shared.length);
  }
  return parts;
}

/** The searchable text of every record. Labels are ready at once, and values when `ready` is. */
class SearchIndex {
  constructor(graph) {
    this.graph = graph;
    this.labels = graph.labels.map((label) => wordsOf(label).join(" "));
    this.iris = graph.iris.map(searchable);
    this.ownParts = ownParts(graph).map(searchable);
    this.values = [];
    this.linked = [];
    this.isReady = false;
    this.ready = this.readValues();
  }

  async readValues() {
    await this.graph.eachRecord(0, this.graph.iris.length, (record, fields) => {
      const [texts, linked] = [new Set(), new Set()];
      eachText(this.graph, fields, (text, _, isLink) => (isLink ? linked : texts).add(text));
      this.values[record] = `\n${[...texts].map(searchable).join("\n")}\n`;
      this.linked[record] = searchable([...linked].join("\n"));
    });
    this.isReady = true;
  }

  /** The records that have every word, the likeliest first. Of equals, the best linked leads. */
  search(query) {
    const words = wordsOf(query);
    if (!words.length) return [];
    const phrase = words.join(" ");
    const escaped = phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const atWordStart = new RegExp(`(?<![\\p{L}\\p{N}])${escaped}`, "u");
    const rankOf = (record) => {
      const [label, iri] = [this.labels[record], this.iris[record]];
      const values = this.isReady ? this.values[record] : "";
      if (label === phrase || iri === phrase) return 0;
      if (label.startsWith(phrase)) return 1;
      if (words.every((word) => label.includes(word))) return 2;
      // A pasted IRI has a slash or a colon, and is looked for whole.
      const isInIri = (word) => (/[/:]/.test(word) ? iri : this.ownParts[record]).includes(word);
      const isOwn = (word) => label.includes(word) || values.includes(word) || isInIri(word);
      const lacking = words.filter((word) => !isOwn(word));
      if (lacking.length) {
        return lacking.every((word) => this.linked[record]?.includes(word)) ? 7 : undefined;
      }
      if (values.includes(`\n${phrase}\n`)) return 3;
      if (iri.endsWith(phrase)) return 4;
      return atWordStart.test(values) ? 5 : 6;
    };
    const found = [];
    for (let record = 0; record < this.labels.length; record++) {
      const rank = rankOf(record);
      if (rank !== undefined) found.push({ record, rank, links: this.graph.degree(record) });
    }
    found.sort((one, other) => one.rank - other.rank || other.links - one.links);
    return found.map(({ record }) => record);
  }

  /** The value with most of the words that the label lacks: `{field, before, match, after}`. */
  async excerpt(record, query) {
    const words = wordsOf(query).filter((word) => !this.labels[record].includes(word));
    if (!words.length) return undefined;
    let best = { found: [] };
    eachText(this.graph, (await this.graph.valuesOf(record)).fields, (text, field, isLink) => {
      const plain = searchable(text);
      const found = words.filter((word) => plain.includes(word));
      const isWhole = plain === words.join(" ") && !(isLink && best.found.length);
      if (found.length > best.found.length || isWhole) best = { found, text, plain, field };
    });
    if (!best.found.length) return undefined;
    const { found, text, plain, field } = best;
    const at = plain.indexOf(found[0]);
    const [start, end] = [placeIn(text, at), placeIn(text, at + found[0].length)];
    const from = Math.max(0, start - EXCERPT_BEFORE);
    const before = (from ? "…" : "") + text.slice(from, start);
    return {
      field,
      before,
      match: text.slice(start, end),
      after: shortened(text.slice(end), EXCERPT_AFTER),
    };
  }
}

/** Where a place in the searchable form of `text` lies in the text, whose length may differ. */
function placeIn(text, place) {
  let [low, high] = [0, text.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (searchable(text.slice(0, middle)).length <= place) low = middle;
    else high = middle - 1;
  }
  return low;
}
