// The run view: what the report and the quarantine folder say.

function tiles(counts) {
  const tile = ([name, count]) =>
    element("div", { className: "tile" }, element("strong", {}, formatted(count)), faint(name));
  const known = Object.entries(counts).filter(([, count]) => count !== undefined);
  return element("div", { className: "tiles" }, known.map(tile));
}

function card(code, aside, ...body) {
  const top = [element("strong", {}, code), element("span", { className: "faint" }, aside)];
  return element("div", { className: "card" }, element("p", {}, top), ...body);
}

function findingCard({ code, count, message, example }) {
  return card(
    code,
    counted(Number(count), "time"),
    element("p", {}, message ?? ""),
    example && faint(`For example: ${example}`),
  );
}

function quarantinedCard({ code, file, line, message, excerpt }) {
  return card(
    code,
    line ? `${file}, line ${line}` : file,
    element("p", {}, message),
    excerpt &&
      element("details", {}, element("summary", {}, "Record"), element("pre", {}, excerpt)),
  );
}

/** The Run tab. The tab itself says how many records failed. */
class RunView {
  constructor({ graph }) {
    this.run = graph.run;
    this.panel = byId("run");
    byId("show-run").hidden = !this.run;
    const failed = this.run ? failuresOf(this.run) : 0;
    const badge = element("span", { className: "badge" }, `${formatted(failed)} failed`);
    if (failed) byId("show-run").append(" ", badge);
  }

  enter() {}

  content() {
    return panel(panelTitle("Run"), runSections(this.run));
  }
}

const failuresOf = ({ records, quarantined }) => records.quarantined ?? quarantined.length;

function runSections(run) {
  const { records, links, totals, warnings, causes, quarantined } = run;
  const cards = (items, render) =>
    items.length ? paged(element("div", {}), items, render, 50) : faint("None.");
  const total = failuresOf(run);
  const listed = `${formatted(quarantined.length)} of ${formatted(total)} are listed here.`;
  return [
    heading("Records"),
    tiles({ ...records, quads: totals.quads }),
    heading("References"),
    tiles(links),
    heading("Warnings"),
    cards(warnings, findingCard),
    causes.length > 0 && [heading("Causes of quarantine"), cards(causes, findingCard)],
    heading("Quarantined records"),
    quarantined.length < total && faint(`${listed} The run put them all in its quarantine folder.`),
    (quarantined.length > 0 || !total) && cards(quarantined, quarantinedCard),
  ].flat();
}
