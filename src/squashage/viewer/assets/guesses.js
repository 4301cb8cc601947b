// What was guessed and why, from the report: identities, labels, links and doubts.

const becauseOf = (why) => why.length > 0 && faint(`Why: ${why.join("; ")}.`);

function doubtCard(doubt) {
  return element(
    "div",
    { className: "card doubt" },
    element("p", {}, `${doubt.question} Now: ${doubt.now}.`),
    faint(`For: ${doubt.for.join("; ")}. Against: ${doubt.against.join("; ")}.`),
    element("pre", {}, doubt.command),
  );
}

function doubtSection(doubts) {
  if (!doubts.length) return [];
  return [
    heading(`Doubts (${formatted(doubts.length)})`),
    faint("Each command turns its answer round. It needs the config that squashage init writes."),
    paged(element("div", {}), doubts, doubtCard, 3),
  ];
}

function namingRow(title, { fields, scope, why }, otherwise) {
  const within = ["parent", "file", "folder"].includes(scope) ? `, within its ${scope}` : "";
  const said = fields.length ? fields.join(" + ") + within : otherwise;
  return [title, [said, becauseOf(why)]];
}

function linkRow({ field, to, references, resolved, why }) {
  const target = to.length ? ` → ${to.join(", ")}` : "";
  const share = `${formatted(resolved)} of ${formatted(references)} resolve`;
  return ["link", [`${field}${target}: ${share}`, becauseOf(why)]];
}

/** Nothing for a class that the report does not describe, such as an entity's. */
function guessSection(run, group) {
  const described = run?.described.find(({ iri }) => iri === group.iri);
  if (!described) return [];
  const rows = [
    namingRow("identity", described.identity, "none, so IRIs are hashes of the content"),
    namingRow("label", described.label, "none"),
    ...described.links.map(linkRow),
  ];
  return [
    heading("How it is modelled"),
    Object.assign(
      table(rows, (cells) => cells),
      { className: "guesses" },
    ),
    ...doubtSection(run.doubts.filter(({ classes }) => classes.includes(described.name))),
  ];
}
