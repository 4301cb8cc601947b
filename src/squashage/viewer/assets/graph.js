// The graph that is packed into the page. Records and classes are known by their numbers.

async function unpacked(id) {
  const binary = atob(byId(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** Steps of the golden angle keep the largest classes, which come first, far apart in hue. */
function colourOf(number, kind) {
  if (kind === "untyped") return [0.5, 0.54, 0.6];
  const hue = (210 + number * 137.508) % 360;
  const lightness = [0.66, 0.58, 0.76][number % 3];
  const reach = 0.72 * Math.min(lightness, 1 - lightness);
  return [0, 8, 4].map((offset) => {
    const sector = (offset + hue / 30) % 12;
    return lightness - reach * Math.max(-1, Math.min(sector - 3, 9 - sector, 1));
  });
}

const MOST_CHUNKS_KEPT = 8;

/** The records, their classes and their links. Values are unpacked when they are asked for. */
class Graph {
  constructor(index) {
    Object.assign(this, index);
    this.labels = this.ownLabels.map(
      (label, record) => label || this.captions[record] || this.shortNames[record],
    );
    this.chunks = new Map();
    this.describeClasses();
    this.connectRecords();
  }

  describeClasses() {
    const named = grouped(this.classes, ({ name }) => name);
    let first = 0;
    this.classes.forEach((group, number) => {
      const colour = colourOf(number, group.kind);
      const css = `rgb(${colour.map((part) => Math.round(part * 255)).join(" ")})`;
      // What an address calls the class. Two vocabularies may both have a Person.
      const key = named.get(group.name).length === 1 ? group.name : group.iri;
      const noun = group.kind === "record" ? "record" : "node";
      Object.assign(group, { number, first, colour, css, key, noun });
      first += group.size;
    });
    this.classByKey = new Map(this.classes.map((group) => [group.key, group]));
  }

  connectRecords() {
    this.targets = this.links.map((fields) => [...new Set(fields.flatMap(([, to]) => to))]);
    this.sources = this.iris.map(() => []);
    this.targets.forEach((targets, source) => {
      for (const target of targets) this.sources[target].push(source);
    });
  }

  groupOf(record) {
    return this.classes[this.classOf[record]];
  }

  /** The record that has this IRI, or that it is a part of. */
  recordAt(iri) {
    this.numbers ??= new Map(this.iris.map((own, record) => [own, record]));
    return this.numbers.get(iri) ?? this.numbers.get(iri.split("#")[0]);
  }

  members(group) {
    return Array.from({ length: group.size }, (_, offset) => group.first + offset);
  }

  degree(record) {
    return this.targets[record].length + this.sources[record].length;
  }

  sortedByLabel(records) {
    const keyOf = keysAmong(this, records);
    const keyed = records.map((record) => ({ record, key: keyOf(record) }));
    return keyed.sort((one, other) => compareKeys(one.key, other.key)).map(({ record }) => record);
  }

  /** Each link from a record, as `{record, field}`. */
  linksFrom(source) {
    return this.links[source].flatMap(([field, targets]) =>
      targets.map((record) => ({ record, field: this.fieldNames[field] })),
    );
  }

  /** Each link to a record, as `{record, field}`. */
  linksTo(target) {
    return this.sources[target].flatMap((record) =>
      this.links[record]
        .filter(([, targets]) => targets.includes(target))
        .map(([field]) => ({ record, field: this.fieldNames[field] })),
    );
  }

  /** The links between classes, as `{from, to, field, count}`, the commonest first. */
  classLinks() {
    const found = new Map();
    this.links.forEach((fields, source) => {
      for (const [field, targets] of fields) {
        for (const target of targets) {
          const [from, to] = [this.classOf[source], this.classOf[target]];
          const key = (field * this.classes.length + from) * this.classes.length + to;
          if (!found.has(key))
            found.set(key, { from, to, field: this.fieldNames[field], count: 0 });
          found.get(key).count++;
        }
      }
    });
    return [...found.values()].sort((one, other) => other.count - one.count);
  }

  chunkOf(record) {
    return this.chunkStarts.findLastIndex((start) => start <= record);
  }

  chunk(number) {
    if (!this.chunks.has(number)) {
      if (this.chunks.size === MOST_CHUNKS_KEPT)
        this.chunks.delete(this.chunks.keys().next().value);
      this.chunks.set(number, unpacked(`chunk-${number}`));
    }
    return this.chunks.get(number);
  }

  async valuesOf(record) {
    const number = this.chunkOf(record);
    return (await this.chunk(number))[record - this.chunkStarts[number]];
  }

  /** Calls `visit(record, fields)` for `count` records from `first` on. The page stays alive. */
  async eachRecord(first, count, visit) {
    let record = first;
    while (record < first + count) {
      const number = this.chunkOf(record);
      const start = this.chunkStarts[number];
      const chunk = await this.chunk(number);
      const end = Math.min(first + count, start + chunk.length);
      for (; record < end; record++) visit(record, chunk[record - start].fields);
    }
  }
}
