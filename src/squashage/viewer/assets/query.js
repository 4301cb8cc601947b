// The query view, which a page has only under `serve`.

const ROWS_AND_TRIPLES = "application/sparql-results+json, text/turtle";
const LONGEST_TURTLE_SHOWN = 200_000;

/** The server's answer. Anything else is thrown, with the words to show. */
async function asked(query, accept, signal) {
  const headers = { "Content-Type": "application/sparql-query", Accept: accept };
  const response = await fetch("sparql", { method: "POST", headers, body: query, signal }).catch(
    () => {
      throw new Error(signal?.aborted ? "Stopped." : "The server does not answer. Is it running?");
    },
  );
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** The Query tab. Its box stays as it is, and the panel under it holds each answer. */
class QueryView {
  constructor(app) {
    this.app = app;
    this.graph = app.graph;
    const { example } = this.graph.queryHelp;
    this.box = element("textarea", { id: "query-text", rows: 9, spellcheck: false, value: example });
    Object.assign(this.box, { ariaLabel: "SPARQL query", autocapitalize: "off" });
    this.box.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) this.run();
    });
    this.stop = element("button", { hidden: true, onclick: () => this.running.abort() }, "Stop");
    this.panel = element("div", { id: "answer" });
    byId("query").append(
      element(
        "div",
        { className: "editor" },
        this.box,
        new Completion(this.graph.queryHelp, this.box).list,
      ),
      element(
        "p",
        { className: "actions" },
        element("button", { id: "run-query", onclick: () => this.run() }, "Run query"),
        this.stop,
        element("span", { className: "faint" }, "Ctrl+Enter runs it. Type : for classes and fields."),
      ),
      this.panel,
    );
    byId("show-query").hidden = false;
  }

  run() {
    this.app.go({ view: "query", query: this.box.value }, KEEP_FOCUS);
  }

  /** What was typed and not yet run is kept, unless the address has another query. */
  enter({ query }) {
    if (query !== undefined && query !== this.shown) this.box.value = query;
    this.shown = query;
    this.running?.abort();
  }

  async content({ query }) {
    if (query === undefined) return this.titled("Query", faint("This example is of your graph."));
    const running = (this.running = new AbortController());
    this.panel.replaceChildren(faint("Running…"));
    this.stop.hidden = false;
    try {
      return await this.answer(query, await asked(query, ROWS_AND_TRIPLES, running.signal));
    } catch (error) {
      this.pointAt(/line (\d+), column (\d+)/.exec(error.message));
      return this.titled("No answer", element("pre", { role: "alert" }, error.message));
    } finally {
      if (this.running === running) this.stop.hidden = true;
    }
  }

  /** Selects the line of a fault, up to where the engine stopped. */
  pointAt(found) {
    if (!found) return;
    const above = this.box.value.split("\n").slice(0, found[1] - 1);
    const start = above.reduce((sum, line) => sum + line.length + 1, 0);
    this.box.focus();
    this.box.setSelectionRange(start, start + Number(found[2]));
  }

  titled(title, beside, ...below) {
    return panel(element("div", { className: "top" }, panelTitle(title), beside), ...below);
  }

  async answer(query, response) {
    const warnings = JSON.parse(response.headers.get("Squashage-Warnings") ?? "[]").map((said) =>
      element("p", { className: "warning", role: "status" }, `warning: ${said}`),
    );
    const save = element("button", { onclick: () => this.download(query, save) }, "Download CSV");
    if (response.headers.get("Content-Type").startsWith("text/turtle")) {
      const turtle = shortened(await response.text(), LONGEST_TURTLE_SHOWN);
      return this.titled("Triples", save, warnings, element("pre", {}, turtle));
    }
    const { head, results, boolean } = await response.json();
    if (!results) return this.titled(String(boolean), null, warnings);
    const row = (terms) => element("tr", {}, head.vars.map((name) => this.cell(terms[name])));
    const headers = head.vars.map((name) => element("th", { scope: "col" }, name));
    const rows = element(
      "table",
      {},
      element("thead", {}, element("tr", {}, headers)),
      paged(element("tbody", {}), results.bindings, row, ROWS_PER_PAGE),
    );
    const sheet = element("div", { className: "sheet narrow" }, rows);
    return this.titled(counted(results.bindings.length, "row"), save, warnings, sheet);
  }

  cell(term) {
    if (term?.type === "uri") return element("td", { title: term.value }, this.named(term.value));
    const value = term?.value ?? "";
    const text = typeof value === "string" ? value : JSON.stringify(value);
    const className = NUMBER_TYPES.test(term?.datatype?.split("#")[1]) ? "numbers" : "";
    return element("td", { className, title: text }, shortened(text, LONGEST_CELL_TEXT));
  }

  named(iri) {
    const group = this.graph.classes.find((each) => each.iri === iri);
    if (group) return linkTo({ view: "classes", group }, dot(group), group.name);
    const record = this.graph.recordAt(iri);
    if (record === undefined) return iriValue(this.graph, iri);
    return [recordLink(this.app, record), iri.slice(this.graph.iris[record].length)];
  }

  /** The server writes it, so that it is the file that the command would give. */
  async download(query, button) {
    try {
      const href = URL.createObjectURL(await (await asked(query, "text/csv")).blob());
      element("a", { href, download: `${this.app.title}.csv` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      button.after(element("pre", { role: "alert" }, error.message));
    }
  }
}
