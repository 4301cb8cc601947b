// The records view: the best-linked part of the chosen classes, and the chosen record's neighbours.

const FIRST_RECORDS_DRAWN = 1000;
const MOST_RECORDS_DRAWN = 16_000;
const LINKS_PER_RECORD = 3;
const MOST_NEIGHBOURS_DRAWN = 500;

/** Neighbours come class by class, so the first few would be all of one. */
function evenSample(items, most) {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, at) => items[Math.floor((at * items.length) / most)]);
}

/** The Records tab. */
class RecordsView {
  constructor(app) {
    this.app = app;
    this.graph = app.graph;
    this.panel = byId("details");
    this.boxes = new Map();
    this.filter(this.graph.classes);
  }

  filter(groups) {
    if (this.visible?.size === groups.length && groups.every((each) => this.visible.has(each)))
      return;
    this.visible = new Set(groups);
    this.budget = FIRST_RECORDS_DRAWN;
    this.part = null;
  }

  /** Each class has a share that grows with the root of its size, so that small ones show too. */
  ranked() {
    const { graph } = this;
    const entries = [...this.visible].flatMap((group) =>
      graph
        .members(group)
        .sort((one, other) => graph.degree(other) - graph.degree(one))
        .map((record, place) => ({ record, turn: place / Math.sqrt(group.size) })),
    );
    entries.sort((one, other) => one.turn - other.turn || one.record - other.record);
    return entries.map(({ record }) => record);
  }

  point(record, scale) {
    const { colour, number } = this.graph.groupOf(record);
    const size = scale * Math.min(15, 3.5 + 0.6 * Math.sqrt(this.graph.degree(record)));
    return { record, colour, size, cluster: number, label: this.graph.labels[record] };
  }

  makePart() {
    const ranked = this.ranked();
    const records = ranked.slice(0, this.budget);
    const room = this.app.drawing.roomFor(records.length);
    const scale = Math.max(0.5, Math.min(3, room / 24));
    const points = records.map((record) => this.point(record, scale));
    const places = new Map(records.map((record, at) => [record, at]));
    const all = records.flatMap((record, from) =>
      this.graph.targets[record]
        .filter((target) => places.has(target))
        .map((target) => ({ from, to: places.get(target), width: 1 })),
    );
    const stride = Math.ceil(all.length / (this.budget * LINKS_PER_RECORD));
    const links = all.filter((_, at) => at % stride === 0);
    if (this.app.drawing.cosmos) layOut(points, links, this.app.drawing.aspect, 2.5);
    return { ranked, points, links, places, scale, linkCount: all.length };
  }

  /** The part, with the chosen record and its neighbours added where they were left out. */
  scene() {
    const { graph, part, chosen } = this;
    const points = [...part.points];
    const onPick = (at) => this.pick(points[at]?.record);
    const mostLabels =
      points.length > CROWD ? Math.max(12, this.app.drawing.roomFor(1) ** 2 / 20_000) : CROWD;
    if (chosen === undefined) return { points, links: part.links, onPick, mostLabels };

    // Whatever the filter, all neighbours are shown: they are what a record is chosen for.
    const targets = graph.targets[chosen];
    const neighbours = [...new Set([...targets, ...graph.sources[chosen]])];
    const drawn = evenSample(neighbours, MOST_NEIGHBOURS_DRAWN);
    // A point that is added goes beside the drawn records of its class, or else the chosen one.
    const added = new Map();
    let centre = { x: 0, y: 0 };
    const placeOf = (record) => {
      if (part.places.has(record)) return part.places.get(record);
      const point = this.point(record, part.scale);
      const kin = part.points.find(({ cluster }) => cluster === point.cluster) ?? centre;
      added.set(kin, (added.get(kin) ?? 0) + 1);
      const [x, y] = spiral(added.get(kin), 0.7);
      return points.push({ ...point, x: kin.x + x, y: kin.y + y }) - 1;
    };
    const focus = placeOf(chosen);
    points[focus] = { ...points[focus], size: Math.max(12, points[focus].size) };
    centre = points[focus];
    const outgoing = new Set(targets);
    const own = drawn.map((record) => {
      const [from, to] = outgoing.has(record) ? [focus, placeOf(record)] : [placeOf(record), focus];
      return { from, to, width: 1.3 };
    });
    const links = [...part.links.filter(({ from, to }) => from !== focus && to !== focus), ...own];
    const note = ` Highlighted: ${formatted(drawn.length)} of ${counted(neighbours.length, "neighbour")}.`;
    return { points, links, onPick, focus, note, mostLabels: 60 };
  }

  /** A click on the drawing leaves it where it is, under the pointer. */
  pick(record) {
    this.picked = true;
    this.app.go(this.app.addressOf(record));
  }

  enter(address, isNewView) {
    this.chosen = address.record;
    this.filter(visibleClasses(this.graph, address));
    if (isNewView) this.showLegend();
    for (const [group, box] of this.boxes) box.checked = this.visible.has(group);
    this.redraw();
  }

  redraw() {
    this.part ??= this.makePart();
    const scene = this.scene();
    this.app.drawing.show(scene);
    this.showStatus(scene);
    if (!this.picked) this.app.drawing.fit("focus");
    this.picked = false;
  }

  showStatus({ note = "" }) {
    const { ranked, points, links, linkCount } = this.part;
    const partial = points.length < ranked.length;
    const total = counted(ranked.length, "node");
    const nodes = partial
      ? `${formatted(points.length)} of ${total}, the best linked of each class,`
      : total;
    const sampled = links.length < linkCount;
    const edges = `${sampled ? `${formatted(links.length)} of ` : ""}${counted(linkCount, "link")}`;
    byId("status").textContent = `Drawing ${nodes} and ${edges} among them.${note}`;
    byId("more").hidden = !(partial || sampled) || this.budget >= MOST_RECORDS_DRAWN;
    byId("more").onclick = () => {
      this.budget *= 2;
      this.part = null;
      this.redraw();
    };
  }

  showLegend() {
    const { classes } = this.graph;
    const refilter = (visible) => {
      const record = visible.includes(this.graph.groupOf(this.chosen)) ? this.chosen : undefined;
      this.app.go({ ...this.app.addressOf(record), ...filterOf(this.graph, visible) }, KEEP_FOCUS);
    };
    const row = (group) => {
      const box = element("input", { type: "checkbox", checked: this.visible.has(group) });
      box.style.accentColor = group.css;
      box.onchange = () =>
        refilter(classes.filter((each) => (each === group ? box.checked : this.visible.has(each))));
      this.boxes.set(group, box);
      return element(
        "label",
        { className: "row", title: group.name },
        box,
        element("span", { className: "name" }, group.name),
        element("span", { className: "count" }, formatted(group.size)),
      );
    };
    const preset = (name, groups) => linkButton(() => refilter(groups), name);
    byId("legend").replaceChildren(
      element("div", { className: "tools" }, preset("All", classes), preset("None", [])),
      paged(element("div", {}), classes, row, 300),
    );
  }

  async content({ record }) {
    if (record === undefined) return this.overview();
    return recordDetails(this.app, record, await this.graph.valuesOf(record));
  }

  overview() {
    const { ranked } = this.part;
    const row = (record) => {
      const links = counted(this.graph.degree(record), "link");
      const count = element("span", { className: "faint name" }, links);
      return element("div", { className: "neighbour" }, recordLink(this.app, record), count);
    };
    return panel(
      panelTitle("Records"),
      faint("Choose a point, or search, to see a record's values and neighbours."),
      heading(`In the chosen classes (${formatted(ranked.length)})`),
      paged(element("div", {}), ranked, row),
    );
  }
}
