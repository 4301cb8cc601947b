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

const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

class Graph {
  constructor(index) {
    Object.assign(this, index);
    let first = 0;
    this.classes.forEach((group, number) => {
      const colour = colourOf(number, group.kind);
      const css = `rgb(${colour.map((part) => Math.round(part * 255)).join(" ")})`;
      Object.assign(group, { number, first, colour, css });
      first += group.size;
    });
    this.sources = this.iris.map(() => []);
    this.linkCount = 0;
    this.targets.forEach((targets, source) => {
      for (const target of targets) this.sources[target].push(source);
      this.linkCount += targets.length;
    });
  }

  groupOf(record) {
    return this.classes[this.classOf[record]];
  }

  members(group) {
    return Array.from({ length: group.size }, (_, offset) => group.first + offset);
  }

  degree(record) {
    return this.targets[record].length + this.sources[record].length;
  }

  fieldBetween(source, target) {
    return this.fieldNames[this.targetFields[source][this.targets[source].indexOf(target)]];
  }

  async valuesOf(record) {
    const chunk = this.chunkStarts.findLastIndex((start) => start <= record);
    if (this.open?.chunk !== chunk) this.open = { chunk, values: unpacked(`chunk-${chunk}`) };
    return (await this.open.values)[record - this.chunkStarts[chunk]];
  }

  /** Exact matches first, then labels that start with the text, labels that hold it, and IRIs. */
  search(text) {
    this.searchLabels ??= this.labels.map(searchable);
    this.searchIris ??= this.iris.map(searchable);
    const wanted = searchable(text);
    const ranks = [[], [], [], []];
    this.searchLabels.forEach((label, record) => {
      const iri = this.searchIris[record];
      if (label === wanted || iri === wanted) ranks[0].push(record);
      else if (label.startsWith(wanted)) ranks[1].push(record);
      else if (label.includes(wanted)) ranks[2].push(record);
      else if (iri.includes(wanted)) ranks[3].push(record);
    });
    return ranks.flat();
  }
}
