// The search box, and the list of matches under it.

const MATCHES_PER_PAGE = 12;

/** Searches as the user types. Arrow keys move through the matches, and Enter opens the first. */
class SearchBox {
  constructor(app) {
    this.graph = app.graph;
    this.box = byId("search");
    this.results = byId("results");
    const both = this.box.parentElement;
    this.box.oninput = this.box.onfocus = () => this.search();
    both.onkeydown = (event) => this.onKey(event);
    this.results.onclick = ({ target }) => {
      if (target.closest("a")) this.close();
    };
    for (const name of ["pointerdown", "focusin"]) {
      document.addEventListener(name, ({ target }) => {
        if (!both.contains(target)) this.close();
      });
    }
    this.box.disabled = false;
  }

  close() {
    this.results.hidden = true;
    this.opensFirstMatch = false;
  }

  search() {
    if (!this.index) {
      this.index = new SearchIndex(this.graph);
      this.index.ready.then(() => this.valuesAreReady());
    }
    this.opensFirstMatch = false;
    this.results.hidden = !this.box.value.trim();
    this.showMatches();
  }

  valuesAreReady() {
    if (this.results.hidden) return;
    const focused = this.results.contains(document.activeElement) && document.activeElement.href;
    this.showMatches();
    const rows = [...this.results.querySelectorAll("a")];
    if (focused) (rows.find(({ href }) => href === focused) ?? this.box).focus();
    if (this.opensFirstMatch) rows[0]?.click();
  }

  showMatches() {
    const query = this.box.value;
    const found = this.index.search(query);
    const count = counted(found.length, "match", "matches");
    const status = faint(this.index.isReady ? count : `${count} so far. Reading the values…`);
    status.setAttribute("role", "status");
    const namesakes = namesakesAmong(this.graph, found);
    const row = (record) => this.row(record, query, namesakes.get(record));
    this.results.replaceChildren(status, paged(element("div", {}), found, row, MATCHES_PER_PAGE));
  }

  /** A match may be of any class, so its address has no filter. */
  row(record, query, namesake) {
    const { graph } = this;
    const group = graph.groupOf(record);
    const row = linkTo(
      { view: "records", iri: graph.iris[record] },
      dot(group),
      element("span", { className: "name" }, graph.labels[record]),
      element("span", { className: "count" }, group.name),
      namesake !== undefined && distinction(graph, record, namesake),
    );
    this.index.excerpt(record, query).then((excerpt) => {
      if (!excerpt) return;
      const { field, before, match, after } = excerpt;
      const marked = element("mark", {}, match);
      row.append(element("span", { className: "hint" }, `${field}: ${before}`, marked, after));
    });
    return Object.assign(row, { className: "row", title: graph.iris[record] });
  }

  onKey(event) {
    const stops = [this.box, ...this.results.querySelectorAll("a, button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") {
      this.box.focus();
      this.close();
    } else if (event.key === "Enter" && event.target === this.box && !event.isComposing) {
      this.opensFirstMatch = true;
      stops[1]?.click();
    } else if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    }
  }
}
