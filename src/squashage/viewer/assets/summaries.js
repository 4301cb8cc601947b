// What a field holds across a class: its share of the records, its range, its commonest values.

const COMMONEST_SHOWN = 3;
const FEW_VALUES = 6;
const LONGEST_VALUE_SHOWN = 60;
const LONGEST_VALUE_IN_ADDRESS = 2000;

/** Each distinct value as `{leaf, key, count}`, the commonest first. The count is of records. */
function valueCounts(graph, field) {
  const counts = new Map();
  for (const [record, leaves] of field.leaves) {
    for (const leaf of leaves) {
      const key = leafKey(graph, leaf);
      if (!counts.has(key)) counts.set(key, { leaf, key, count: 0 });
      const value = counts.get(key);
      if (value.lastRecord !== record) value.count++;
      value.lastRecord = record;
    }
  }
  return [...counts.values()].sort((one, other) => other.count - one.count);
}

/** "1 to 20": a line for a field's numbers and one for its dates, if it has several. */
function rangeLines(graph, values) {
  const measured = values.filter(({ leaf }) => leaf.type).map(({ leaf }) => sortKey(graph, leaf));
  const lines = [];
  for (const keys of grouped(
    measured.filter(({ scale }) => scale !== TEXTS),
    ({ scale }) => scale,
  ).values()) {
    if (keys.length === 1) continue;
    keys.sort(compareKeys);
    const ends = [keys[0], keys.at(-1)].map(({ text }) => shortened(text, LONGEST_VALUE_SHOWN));
    lines.push(element("p", { className: "range" }, ends.join(" to ")));
  }
  return lines;
}

function commonValue(graph, field, { leaf, key, count }) {
  const text = shortened(leafText(graph, leaf) || '""', LONGEST_VALUE_SHOWN);
  const rows = { view: "table", group: field.group, field: field.id, value: key };
  const shown =
    key.length > LONGEST_VALUE_IN_ADDRESS ? element("span", {}, text) : linkTo(rows, text);
  shown.className = "name";
  const records = element("span", { className: "count" }, formatted(count));
  return element("div", { className: "common" }, shown, records);
}

function fieldSummary(graph, field) {
  const percent = Math.floor((100 * field.holders.size) / field.group.size);
  const top = element(
    "p",
    {},
    element("span", {}, field.name),
    element("span", { className: "faint name" }, [...field.kinds].sort().join(", ")),
    element("span", { className: "count" }, percent ? `${percent}%` : "<1%"),
  );
  const values = valueCounts(graph, field);
  if (!values.length) return element("div", { className: "field" }, top);
  const ranges = rangeLines(graph, values);
  const summary = element("div", { className: "field" }, top, ranges);
  if (values.length > FEW_VALUES && values[0].count === 1) {
    const example = shortened(leafText(graph, values[0].leaf), LONGEST_VALUE_SHOWN);
    const note = `${formatted(values.length)} values, all different`;
    const text = ranges.length ? note : `${note}, such as “${example}”`;
    summary.append(element("p", { className: "hint" }, text));
    return summary;
  }
  const shown = values.length > FEW_VALUES ? COMMONEST_SHOWN : FEW_VALUES;
  const list = element("div", { className: "commonest" });
  summary.append(paged(list, values, (value) => commonValue(graph, field, value), shown));
  return summary;
}
