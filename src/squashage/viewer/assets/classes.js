// The first view: a point for each class, and an arrow where its records link to another's.

const MOST_CLASSES_DRAWN = 300;
const MOST_CLASS_LINKS_DRAWN = 3000;
const KIND_NOTES = {
  entity: "Entities or vocabulary terms: they have a type, and are not records of the dump.",
  untyped: "Nodes without a type, such as link targets that are not in the dump.",
};

class ClassesView {
  constructor(app) {
    this.app = app;
    this.graph = app.graph;
    this.links = this.graph.classes.flatMap((group) =>
      group.links.map((link) => ({ ...link, from: group.number })),
    );
    this.links.sort((one, other) => other.count - one.count);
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
    const onPick = (point) => this.select(groups[point]);
    return { points, links, onPick, mostLabels: 100, pairCount: pairs.size };
  }

  enter(group) {
    this.scene ??= this.makeScene();
    const { classes } = this.graph;
    const { points, links, pairCount } = this.scene;
    const whole = points.length === classes.length && links.length === pairCount;
    byId("status").textContent = whole
      ? "Size shows the number of records. Arrows show links between classes."
      : `Drawing the first ${formatted(points.length)} of ${formatted(classes.length)} classes, ` +
        `and ${counted(links.length, "link")} between them.`;
    byId("more").hidden = true;
    this.rows = new Map();
    byId("legend").replaceChildren(paged(element("div", {}), classes, (each) => this.row(each), 300));
    this.select(group);
    this.app.drawing.fit();
  }

  row(group) {
    const row = element(
      "button",
      { className: "row", title: group.name, onclick: () => this.select(group) },
      dot(group),
      element("span", { className: "name" }, group.name),
      element("span", { className: "count" }, formatted(group.size)),
    );
    this.rows.set(group, row);
    return row;
  }

  select(group) {
    for (const [each, row] of this.rows) row.setAttribute("aria-current", each === group);
    const focus = group?.number < this.scene.points.length ? group.number : undefined;
    this.app.drawing.show({ ...this.scene, focus });
    showDetails(group ? this.details(group) : this.overview());
  }

  classLink(number) {
    const group = this.graph.classes[number];
    return linkButton(() => this.select(group), dot(group), group.name);
  }

  linkTable(title, links, end) {
    if (!links.length) return [];
    const cells = (link) => [this.classLink(link[end]), link.field, formatted(link.count)];
    return [heading(title), table(links, cells)];
  }

  overview() {
    if (!this.graph.classes.length) return [element("h2", {}, "This graph is empty")];
    const cells = ({ from, to, field, count }) => [
      [this.classLink(from), " → ", this.classLink(to), faint(field)],
      formatted(count),
    ];
    return [
      element("h2", {}, "Classes"),
      faint("Choose a class to see its properties, links and records."),
      heading("Links between classes"),
      this.links.length ? table(this.links, cells) : faint("No record links to another."),
    ];
  }

  details(group) {
    const share = (count) => {
      const percent = Math.floor((100 * count) / group.size);
      return percent ? `${percent}%` : "<1%";
    };
    const cells = ({ name, kinds, count }) => [name, faint(kinds.join(", ")), share(count)];
    const action = `Explore ${counted(group.size, group.kind === "record" ? "record" : "node")}`;
    const onclick = () => this.app.openRecordsOf(group);
    return [
      element("h2", {}, group.name),
      element("p", { className: "iri" }, group.iri),
      group.kind in KIND_NOTES && faint(KIND_NOTES[group.kind]),
      element("p", { className: "actions" }, element("button", { onclick }, action)),
      heading(`Properties (${formatted(group.properties.length)})`),
      table(group.properties, cells),
      ...this.linkTable("Links to", group.links, "to"),
      ...this.linkTable("Linked from", this.links.filter(({ to }) => to === group.number), "from"),
    ];
  }
}
