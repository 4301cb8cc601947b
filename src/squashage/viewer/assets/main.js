// Shows what the address says. Every move changes the address first, so Back and reload work.
// A view has a `panel`, `enter(address, isNewView)` for its legend and drawing, and
// `content(address)`, which gives what goes in the panel.

const MOST_VISITS_KEPT = 20;
const KEEP_FOCUS = { keepsFocus: true };

/** The page: its views, its tabs and its history. */
class App {
  constructor(graph, drawing) {
    this.graph = graph;
    this.drawing = drawing;
    this.title = document.title;
    this.views = {
      classes: new ClassesView(this),
      table: new TableView(this),
      records: new RecordsView(this),
      run: new RunView(this),
      query: graph.queryHelp && new QueryView(this),
    };
    /** Panels as they were left, by address, so that Back finds the reader's place. */
    this.visits = new Map();
    history.scrollRestoration = "manual";
    window.addEventListener("hashchange", () => {
      if (location.hash !== this.hash) this.show({ isReturn: true });
    });
    document.addEventListener("click", (event) => this.onClick(event));
    byId("show-table").hidden = !graph.classes.length;
    this.showTotals();
    this.show({ keepsFocus: !location.hash });
    new SearchBox(this);
  }

  showTotals() {
    const groups = this.graph.classes.filter(({ kind }) => kind === "record");
    const records = groups.reduce((sum, { size }) => sum + size, 0);
    byId("totals").replaceChildren(
      `${counted(records, "record")} · ${counted(groups.length, "class", "classes")}`,
      element("span", { className: "quads" }, ` · ${counted(this.graph.quads, "quad")}`),
    );
  }

  /** Where a link to a record leads. Within the records view, the filter stays. */
  addressOf(record) {
    const { only, hide } = this.address;
    return { view: "records", iri: this.graph.iris[record], only, hide };
  }

  /** Only the last class's fields are kept, as they hold all its values. */
  fieldsOf(group) {
    if (this.read?.group !== group) this.read = { group, fields: readFields(this.graph, group) };
    return this.read.fields;
  }

  onClick(event) {
    const link = event.target.closest('a[href^="#"]');
    // With a key held, the browser opens the link in another tab.
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    location.hash = link.getAttribute("href");
    this.show({ focusOn: link.dataset.keepsFocus });
  }

  go(address, how = {}) {
    location.hash = hashOf(address);
    this.show(how);
  }

  async show({ isReturn, keepsFocus, focusOn }) {
    this.rememberVisit();
    const address = addressFrom(this.graph, location.hash);
    const isNewView = address.view !== this.address?.view;
    const view = this.views[address.view];
    this.hash = location.hash;
    this.address = address;
    this.showFrame(address);
    view.enter(address, isNewView);

    const earlier = isReturn ? this.visits.get(this.hash) : undefined;
    const content = earlier?.content ?? (await view.content(address));
    if (this.address !== address) return;
    const scrolledAcross = view.panel.querySelector(".sheet")?.scrollLeft;
    view.panel.replaceChildren(content);
    view.panel.scrollTop = 0;
    this.visit = { hash: this.hash, content };
    if (earlier) this.restore(earlier);
    else if (focusOn) this.stayOnColumn(content, focusOn, scrolledAcross);
    else if (!keepsFocus) this.moveTo(content.querySelector("h2"), address);
  }

  /** The tabs, the title, and which parts of the page are in sight. */
  showFrame(address) {
    const { view, record, unknown } = address;
    const group = address.group ?? this.graph.groupOf(record);
    if (view === "records") this.lastRecords = address;
    if (view === "query") this.lastQuery = address;
    const tabs = {
      classes: { view: "classes", group: view === "classes" ? undefined : group },
      table: { view: "table", group: group ?? this.graph.classes[0] },
      records: this.lastRecords ?? { view: "records" },
      run: { view: "run" },
      query: this.lastQuery ?? { view: "query" },
    };
    for (const [name, target] of Object.entries(tabs)) {
      byId(`show-${name}`).href = hashOf(target);
      byId(`show-${name}`).setAttribute("aria-current", name === view);
    }
    const subject = this.graph.labels[record] ?? group?.name;
    document.title = subject ? `${shortened(subject, 80)} · ${this.title}` : this.title;
    byId("notice").textContent = `This graph has no ${unknown.join(" and no ")}.`;
    byId("notice").hidden = !unknown.length;
    byId("explorer").hidden = view === "run" || view === "query";
    byId("query").hidden = view !== "query";
    byId("run").hidden = view !== "run";
    byId("table").hidden = view !== "table";
    byId("stage").hidden = byId("details").hidden = view === "table";
  }

  /** On a narrow screen the panel lies under the drawing, and its heading may be out of sight. */
  moveTo(title, { group, record }) {
    title.focus({ preventScroll: true });
    byId("table").querySelector("[aria-sort]")?.scrollIntoView({ block: "nearest" });
    if (group || record !== undefined) title.scrollIntoView({ block: "nearest" });
  }

  /** Sorting makes a new table, in which the reader is still at the same column. */
  stayOnColumn(content, column, scrolledAcross) {
    const headers = [...content.querySelectorAll("[data-keeps-focus]")];
    content.querySelector(".sheet").scrollLeft = scrolledAcross;
    headers.find(({ dataset }) => dataset.keepsFocus === column).focus({ preventScroll: true });
  }

  rememberVisit() {
    if (!this.visit) return;
    const { hash, content } = this.visit;
    const scrollers = [
      document.scrollingElement,
      content.parentElement,
      ...content.querySelectorAll(".sheet"),
    ];
    const scrolls = scrollers.filter(Boolean).map((box) => [box, box.scrollLeft, box.scrollTop]);
    this.visits.delete(hash);
    this.visits.set(hash, { content, scrolls, focused: document.activeElement });
    if (this.visits.size > MOST_VISITS_KEPT) this.visits.delete(this.visits.keys().next().value);
    this.visit = undefined;
  }

  restore({ content, scrolls, focused }) {
    (content.contains(focused) ? focused : content.querySelector("h2")).focus({
      preventScroll: true,
    });
    for (const [box, left, top] of scrolls) box.scrollTo(left, top);
  }
}

Promise.all([unpacked("index"), Drawing.start()])
  .then(([index, drawing]) => new App(new Graph(index), drawing))
  .catch((error) => {
    byId("totals").textContent = `This browser cannot show the graph: ${error.message}`;
    throw error;
  });
