// The table view: a row for each record of a class, and a column for each field.

const FIRST_COLUMNS = 30;
const ROWS_PER_PAGE = 100;
const LEAVES_PER_CELL = 3;
const LONGEST_CELL_TEXT = 200;

/** Last come the fields that are worst for comparing: long, rare, or always the same. */
function columnOrder(graph, fields) {
  function neverDiffers(field) {
    let first;
    for (const [leaf] of field.leaves.values()) {
      first ??= leafKey(graph, leaf);
      if (leafKey(graph, leaf) !== first) return false;
    }
    return true;
  }
  function repeatsName(field) {
    const isName = ([record, [leaf]]) => typeof leaf === "string" && isNameOf(graph, record, leaf);
    return !field.hasSeveral && [...field.leaves].every(isName);
  }
  function isProse(field) {
    const long = [...field.leaves.values()].filter(([leaf]) => leaf.length > SHORTEST_PROSE);
    return long.length > field.leaves.size / 2;
  }
  function rank(field) {
    if (neverDiffers(field) || repeatsName(field)) return 3;
    if (field.leaves.size < field.group.size / 4) return 2;
    return isProse(field) || (field.hasSeveral && field.path.length > 1) ? 1 : 0;
  }
  const ranked = fields.map((field) => ({ field, rank: rank(field) }));
  return ranked.sort((one, other) => one.rank - other.rank).map(({ field }) => field);
}

/** A record with several values sorts by its least, or by its greatest if the order descends. */
function sortedByField(graph, records, field, descending) {
  const direction = descending ? -1 : 1;
  const compare = (one, other) => direction * compareKeys(one, other);
  const keyOf = keysAmong(graph, [...field.leaves.values()].flat());
  const keyed = [];
  const lacking = [];
  for (const record of records) {
    const keys = field.leaves.get(record)?.map(keyOf);
    if (keys) keyed.push({ record, key: keys.sort(compare)[0] });
    else lacking.push(record);
  }
  keyed.sort((one, other) => compare(one.key, other.key));
  return [...keyed.map(({ record }) => record), ...lacking];
}

/** The labels stay in place only where they leave room, and nothing is scrolled under them. */
function keepClearOfLabels(sheet) {
  const width = sheet.querySelector("th").offsetWidth;
  const isNarrow = width > sheet.clientWidth / 3;
  sheet.classList.toggle("narrow", isNarrow);
  sheet.style.scrollPaddingLeft = `${isNarrow ? 0 : width}px`;
}

/** The Table tab. */
class TableView {
  constructor(app) {
    this.app = app;
    this.graph = app.graph;
    this.panel = byId("table");
  }

  enter({ group }, isNewView) {
    if (isNewView) this.markChosen = showClassList(this.graph, "table");
    this.markChosen(group);
    if (group === this.group) return;
    this.group = group;
    this.columnCount = FIRST_COLUMNS;
    this.panel.replaceChildren(element("p", { className: "top faint" }, "Reading the records…"));
  }

  async content(address) {
    const fields = await this.app.fieldsOf(address.group);
    const records = this.rows(address, fields);
    const withLeaves = fields.filter(({ leaves }) => leaves.size);
    const ordered = columnOrder(this.graph, withLeaves);
    const sheet = element("div", { className: "sheet" });
    const more = linkButton(() => {
      const [rows, { scrollTop }] = [sheet.querySelectorAll("tbody tr").length, sheet];
      const firstNew = ordered[this.columnCount];
      this.columnCount += FIRST_COLUMNS;
      const at = fill(rows).indexOf(firstNew);
      const [label, ...headers] = sheet.querySelectorAll("thead th");
      const covered = sheet.classList.contains("narrow") ? 0 : label.offsetWidth;
      sheet.scrollTo(headers[at].offsetLeft - covered, scrollTop);
    });
    const labelWidth = new ResizeObserver(() => keepClearOfLabels(sheet));
    const fill = (rowCount) => {
      const isNamed = ({ id }) => id === address.sort || id === address.field;
      const columns = ordered.filter((field, at) => at < this.columnCount || isNamed(field));
      sheet.replaceChildren(this.table(address, columns, records, rowCount));
      for (const box of [sheet, sheet.querySelector("th")]) labelWidth.observe(box);
      more.textContent = `More columns (${formatted(ordered.length - columns.length)} left)`;
      more.hidden = columns.length === ordered.length;
      return columns;
    };
    fill(ROWS_PER_PAGE);
    const top = [panelTitle(address.group.name), ...this.caption(address, fields, records), more];
    return panel(element("div", { className: "top" }, top), sheet);
  }

  /** The records that the address keeps, in its order. */
  rows({ group, field, value, inside, sort, descending }, fields) {
    const { graph } = this;
    let records = graph.members(group);
    if (field !== undefined) {
      const named = fields.find(({ id }) => id === field);
      const isDeep = named && (inside || !named.leaves.size);
      const searched = named ? [named, ...(isDeep ? named.flattened() : [])] : [];
      const isWanted = (leaf) => leafKey(graph, leaf) === value;
      records = records.filter((record) =>
        value === undefined
          ? named?.holders.has(record)
          : searched.some(({ leaves }) => leaves.get(record)?.some(isWanted)),
      );
    }
    records = graph.sortedByLabel(records);
    const column = fields.find(({ id }) => id === sort);
    if (column) return sortedByField(graph, records, column, descending);
    return descending ? records.reverse() : records;
  }

  caption(address, fields, records) {
    const { group, field, value } = address;
    const all = counted(group.size, group.noun);
    const summary = linkTo({ view: "classes", group }, "Fields and links");
    if (field === undefined) return [faint(all), summary];
    const name = fields.find(({ id }) => id === field)?.name ?? field;
    let condition = `that have ${name}`;
    if (value !== undefined) {
      const shown = this.graph.labels[this.graph.iris.indexOf(value)] ?? value;
      condition = `where ${name} is “${shortened(shown, LONGEST_CELL_TEXT)}”`;
    }
    const unfiltered = linkTo({ ...address, field: undefined, value: undefined }, "Show all");
    return [faint(`${formatted(records.length)} of ${all}, ${condition}`), unfiltered, summary];
  }

  table(address, columns, records, rowCount) {
    const isSorted = columns.some(({ id }) => id === address.sort);
    const classNames = columns.map(({ kinds }) =>
      [...kinds].every((kind) => NUMBER_TYPES.test(kind)) ? "numbers" : "",
    );
    const header = (name, sort, className) => {
      const isCurrent = sort === (isSorted ? address.sort : undefined);
      const next = { ...address, sort, descending: isCurrent && !address.descending };
      const link = Object.assign(linkTo(next, name), { title: `Sort by ${name}` });
      link.dataset.keepsFocus = sort === undefined ? "label" : `field ${sort}`;
      const cell = element("th", { scope: "col", className }, link);
      if (isCurrent)
        cell.setAttribute("aria-sort", address.descending ? "descending" : "ascending");
      return cell;
    };
    const row = (record) =>
      element(
        "tr",
        {},
        element(
          "th",
          { scope: "row" },
          linkTo(this.app.addressOf(record), this.graph.labels[record]),
        ),
        columns.map((field, at) => this.cell(field.leaves.get(record) ?? [], classNames[at])),
      );
    const headers = columns.map(({ name, id }, at) => header(name, id, classNames[at]));
    const head = element("thead", {}, element("tr", {}, header("Label", undefined, ""), headers));
    return element("table", {}, head, paged(element("tbody", {}), records, row, rowCount));
  }

  cell(leaves, className) {
    const cell = element("td", { className });
    for (const leaf of leaves.slice(0, LEAVES_PER_CELL)) {
      if (cell.hasChildNodes()) cell.append(", ");
      if (typeof leaf === "number") cell.append(recordLink(this.app, leaf));
      else if (leaf.iri) cell.append(iriValue(this.graph, leaf.iri));
      else cell.append(shortened(leafText(this.graph, leaf) || '""', LONGEST_CELL_TEXT));
    }
    const rest = leaves.length - LEAVES_PER_CELL;
    if (rest > 0)
      cell.append(element("span", { className: "faint" }, ` and ${formatted(rest)} more`));
    cell.title = cell.textContent;
    return cell;
  }
}
