// Ties the views, the tabs and the search box together.

class App {
  constructor(graph, drawing) {
    this.graph = graph;
    this.drawing = drawing;
    this.classes = new ClassesView(this);
    this.records = new RecordsView(this);
    byId("show-classes").onclick = () => this.openClass(undefined);
    byId("show-records").onclick = () => this.openRecord(this.records.chosen);
    byId("show-run").onclick = () => this.switchTo("run");
    byId("show-run").hidden = !graph.run;
    if (graph.run) byId("run").replaceChildren(...runView(graph.run));
    this.connectSearch();
    this.showTotals();
    this.openClass(undefined);
  }

  showTotals() {
    const groups = this.graph.classes.filter(({ kind }) => kind === "record");
    const records = groups.reduce((sum, { size }) => sum + size, 0);
    byId("totals").replaceChildren(
      `${counted(records, "record")} · ${counted(groups.length, "class", "classes")}`,
      element("span", { className: "quads" }, ` · ${counted(this.graph.quads, "quad")}`),
    );
  }

  switchTo(view) {
    this.view = view;
    for (const name of ["classes", "records", "run"]) {
      byId(`show-${name}`).setAttribute("aria-current", name === view);
    }
    byId("explorer").hidden = view === "run";
    byId("run").hidden = view !== "run";
  }

  openClass(group) {
    this.switchTo("classes");
    this.classes.enter(group);
  }

  openRecord(record) {
    this.switchTo("records");
    this.records.enter(record);
    // On a narrow screen the details scroll with the page, and their top may be out of sight.
    if (byId("details").getBoundingClientRect().top < 0) byId("details").scrollIntoView();
  }

  openRecordsOf(group) {
    this.records.filter([group]);
    this.openRecord(undefined);
  }

  connectSearch() {
    const [box, results] = [byId("search"), byId("results")];
    const open = (record) => {
      results.hidden = true;
      this.openRecord(record);
    };
    const row = (record) =>
      element(
        "button",
        { className: "row", title: this.graph.iris[record], onclick: () => open(record) },
        dot(this.graph.groupOf(record)),
        element("span", { className: "name" }, this.graph.labels[record]),
        element("span", { className: "count" }, this.graph.groupOf(record).name),
      );
    box.oninput = box.onfocus = () => {
      const text = box.value.trim();
      results.hidden = !text;
      const found = text ? this.graph.search(text) : [];
      const count = faint(counted(found.length, "match", "matches"));
      results.replaceChildren(count, paged(element("div", {}), found, row));
    };
    box.parentElement.onkeydown = (event) => {
      const rows = [box, ...results.querySelectorAll("button")];
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.key === "Escape") results.hidden = true;
      else if (event.key === "Enter" && event.target === box) rows[1]?.click();
      else if (step) {
        event.preventDefault();
        rows[rows.indexOf(event.target) + step]?.focus();
      }
    };
    document.addEventListener("pointerdown", ({ target }) => {
      if (!box.parentElement.contains(target)) results.hidden = true;
    });
    box.disabled = false;
  }
}

Promise.all([unpacked("index"), Drawing.start()])
  .then(([index, drawing]) => new App(new Graph(index), drawing))
  .catch((error) => {
    byId("totals").textContent = `This browser cannot show the graph: ${error.message}`;
    throw error;
  });
