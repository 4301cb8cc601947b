// The first view: a point for each class, and an arrow where its records link to another's.

const MOST_CLASSES_DRAWN = 300;
const MOST_CLASS_LINKS_DRAWN = 3000;
const KIND_NOTES = {
  entity: "Entities or vocabulary terms: they have a type, and are not records of the dump.",
  untyped: "Nodes without a type, such as link targets that are not in the dump.",
};

/** Fills the legend with a link for each class, and returns what marks the chosen one. */
function showClassList(graph, view) {
  const rows = new Map();
  const row = (group) => {
    const name = element("span", { className: "name" }, group.name);
    const count = element("span", { className: "count" }, formatted(group.size));
    const link = linkTo({ view, group }, dot(group), name, count);
    rows.set(group, Object.assign(link, { className: "row", title: group.name }));
    return link;
  };
  byId("legend").replaceChildren(paged(element("div", {}), graph.classes, row, 300));
  return (chosen) => {
    for (const [group, link] of rows) link.setAttribute("aria-current", group === chosen);
    rows.get(chosen)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
}

/** The Classes tab. */
class ClassesView {
  constructor(app) {
    this.app = app;
    this.graph = app.graph;
    this.panel = byId("details");
    this.links = this.graph.classLinks();
  }

  makeScene() {
    const groups = this.graph.classes.slice(0, MOST_CLASSES_DRAWN);
    const largest = Math.max(...groups.map((group) => group.size));
    const room = this.app.drawing.roomFor(groups.length);
    const widest = Math.min(54, room * 0.33);
    const points = groups.map(({ name, colour, size, number }) => ({
      label: name,
      colour,
      cluster: number,
      size: 6 + widest * Math.sqrt(size / largest),
    }));
    const pairs = new Map();
    for (const { from, to, count } of this.links) {
      if (from === to || Math.max(from, to) >= groups.length) continue;
      const key = `${from} ${to}`;
      pairs.set(key, { from, to, count: count + (pairs.get(key)?.count ?? 0) });
    }
    const links = [...pairs.values()].slice(0, MOST_CLASS_LINKS_DRAWN);
    for (const link of links) link.width = 1 + 0.45 * Math.log10(link.count);
    layOut(points, links, this.app.drawing.aspect, 0.8);
    const onPick = (point) => this.app.go({ view: "classes", group: groups[point] });
    return { points, links, onPick, mostLabels: 100, pairCount: pairs.size };
  }

  enter({ group }, isNewView) {
    this.scene ??= this.makeScene();
    const { classes } = this.graph;
    const { points, links, pairCount } = this.scene;
    const whole = points.length === classes.length && links.length === pairCount;
    byId("status").textContent = whole
      ? "Size shows the number of records. Arrows show links between classes."
      : `Drawing the first ${formatted(points.length)} of ${formatted(classes.length)} classes, ` +
        `and ${counted(links.length, "link")} between them.`;
    byId("more").hidden = true;
    if (isNewView) this.markChosen = showClassList(this.graph, "classes");
    this.markChosen(group);
    const focus = group?.number < points.length ? group.number : undefined;
    this.app.drawing.show({ ...this.scene, focus });
    if (isNewView) this.app.drawing.fit();
  }

  content({ group }) {
    return group ? this.details(group) : this.overview();
  }

  classLink(number) {
    const group = this.graph.classes[number];
    return linkTo({ view: "classes", group }, dot(group), group.name);
  }

  linkTable(title, links, end) {
    if (!links.length) return [];
    const cells = (link) => [this.classLink(link[end]), link.field, formatted(link.count)];
    return [heading(title), table(links, cells)];
  }

  overview() {
    if (!this.graph.classes.length) return panel(panelTitle("This graph is empty"));
    const cells = ({ from, to, field, count }) => [
      [this.classLink(from), " → ", this.classLink(to), faint(field)],
      formatted(count),
    ];
    return panel(
      panelTitle("Classes"),
      faint("Choose a class to see its fields, links and records."),
      doubtSection(this.graph.run?.doubts ?? []),
      heading("Links between classes"),
      this.links.length ? table(this.links, cells) : faint("No record links to another."),
    );
  }

  details(group) {
    const action = (address, text) => Object.assign(linkTo(address, text), { className: "button" });
    // A large class takes a moment to read, and the rest of the panel need not wait.
    const fields = element("div", {}, heading("Fields"), faint("Reading the records…"));
    this.app.fieldsOf(group).then((found) => {
      const commonestFirst = [...found].sort((one, other) => other.holders.size - one.holders.size);
      const list = paged(element("div", {}), commonestFirst, (field) =>
        fieldSummary(this.graph, field),
      );
      fields.replaceChildren(heading(`Fields (${formatted(found.length)})`), list);
    });
    return panel(
      panelTitle(group.name),
      element("p", { className: "iri" }, group.iri),
      group.kind in KIND_NOTES && faint(KIND_NOTES[group.kind]),
      element(
        "p",
        { className: "actions" },
        action({ view: "table", group }, "Show as a table"),
        action({ view: "records", only: [group] }, `Explore ${counted(group.size, group.noun)}`),
      ),
      guessSection(this.graph.run, group),
      fields,
      this.linkTable(
        "Links to",
        this.links.filter(({ from }) => from === group.number),
        "to",
      ),
      this.linkTable(
        "Linked from",
        this.links.filter(({ to }) => to === group.number),
        "from",
      ),
    );
  }
}
