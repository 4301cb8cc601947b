// Offers the graph's classes and fields, as a query is typed.

const MOST_OFFERS = 40;
const BEING_TYPED = /(?<![^\s;,.{}()[\]/|^!=])[\p{L}\w-]*:[\p{L}\w%-]*$/u;
const STRINGS_AND_COMMENTS = /"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|(?<!\S)#.*/g;

/** The classes that the subject of the statement at the end of `before` is known to have. */
function classesOfSubject(help, text, before) {
  const statement = before.split(/[{}]|\.\s/).at(-1);
  const subject = /^\s*(\?\w+)/.exec(statement)?.[1];
  if (!subject) return [];
  const spelt = (term) => term.replace(/^vocab:/, ":");
  const typed = new RegExp(`\\${subject}\\s+a\\s+([^\\s;,]*[^\\s;,.])`).exec(text);
  if (typed) return [spelt(typed[1])];
  const linked = text.matchAll(new RegExp(`([^\\s/;]+)\\s+\\${subject}\\b`, "g"));
  const terms = [...linked].map((found) => spelt(found[1]));
  return help.fields.filter(({ term }) => terms.includes(term)).flatMap(({ to }) => to);
}

/** What may stand at `place` in `text`, as `{start, offers}`. Each offer has `term` and `hint`. */
function offersAt(help, text, place) {
  const before = text.slice(0, place).replace(STRINGS_AND_COMMENTS, '""');
  const typed = BEING_TYPED.exec(before)?.[0];
  if (typed === undefined) return { offers: [] };
  const [prefix, letters] = typed.replace(/^vocab:/, ":").split(":");
  const rest = before.slice(0, -typed.length);
  const own = classesOfSubject(help, text, rest);
  const few = (terms) => terms.slice(0, 3).join(" ") + (terms.length > 3 ? " …" : "");
  const classes = help.classes.map(({ term, size }) => ({ term, hint: formatted(size), rank: 2 }));
  const fields = help.fields.map(({ term, of, to }) => ({
    term,
    hint: [few(of), few(to)].filter(Boolean).join(" → "),
    rank: own.some((name) => of.includes(name)) ? 0 : 1,
  }));
  const sought = letters.toLowerCase();
  const nameOf = ({ term }) => term.slice(term.indexOf(":") + 1).toLowerCase();
  const offers = (/(\sa|rdf:type)\s+$/.test(rest) ? classes : [...fields, ...classes])
    .filter(({ term }) => !prefix || term.startsWith(`${prefix}:`))
    .filter((offer) => nameOf(offer).includes(sought))
    .sort(
      (one, other) =>
        nameOf(other).startsWith(sought) - nameOf(one).startsWith(sought) || one.rank - other.rank,
    );
  return { start: place - typed.length, offers: offers.slice(0, MOST_OFFERS) };
}

/** The list under a query's text. Arrow keys move through it, and Tab or Enter takes an offer. */
class Completion {
  constructor(help, box) {
    Object.assign(this, { help, box });
    this.list = element("div", { id: "offers", role: "listbox", ariaLabel: "Terms", hidden: true });
    box.setAttribute("aria-controls", "offers");
    box.addEventListener("input", () => this.offer());
    box.addEventListener("keydown", (event) => this.onKey(event));
    for (const name of ["blur", "click"]) box.addEventListener(name, () => this.close());
    // Else the box would lose focus, and the list close, before a click on it lands.
    this.list.onmousedown = (event) => event.preventDefault();
  }

  offer() {
    Object.assign(this, offersAt(this.help, this.box.value, this.box.selectionStart));
    const row = ({ term, hint }, at) =>
      element(
        "div",
        { className: "row", id: `offer-${at}`, role: "option", onclick: () => this.take(at) },
        element("span", { className: "term" }, term),
        element("span", { className: "count name" }, hint),
      );
    this.list.replaceChildren(...this.offers.map(row));
    if (!this.offers.length) return this.close();
    this.list.hidden = false;
    const { value, selectionStart, scrollTop, clientHeight } = this.box;
    const { lineHeight, paddingTop } = getComputedStyle(this.box);
    const lines = value.slice(0, selectionStart).split("\n");
    // The letters are all of one width, about 0.4 of a line's height.
    const perLine = this.box.clientWidth / (0.4 * parseFloat(lineHeight));
    const rows = lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / perLine)), 0);
    const below = parseFloat(paddingTop) + rows * parseFloat(lineHeight) - scrollTop;
    this.list.style.top = `${Math.min(below + 4, clientHeight)}px`;
    this.choose(0);
  }

  choose(at) {
    this.chosen = (at + this.offers.length) % this.offers.length;
    [...this.list.children].forEach((row, each) => (row.ariaSelected = each === this.chosen));
    this.list.children[this.chosen].scrollIntoView({ block: "nearest" });
    this.box.setAttribute("aria-activedescendant", `offer-${this.chosen}`);
  }

  take(at) {
    this.box.setSelectionRange(this.start, this.box.selectionStart);
    // Unlike a change of the value, this can be undone.
    document.execCommand("insertText", false, this.offers[at].term);
    this.close();
  }

  close() {
    this.list.hidden = true;
    this.box.removeAttribute("aria-activedescendant");
  }

  onKey(event) {
    if (this.list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey);
    const typed = this.box.value.slice(this.start, this.box.selectionStart);
    const takes = event.key === "Tab" || (event.key === "Enter" && !this.isWhole(typed));
    if (step) this.choose(this.chosen + step);
    else if (takes && isPlain) this.take(this.chosen);
    else {
      if (/^(Escape|Enter|Arrow|Home|End)/.test(event.key)) this.close();
      return;
    }
    event.preventDefault();
  }

  /** After a term that was typed in full, Enter starts a line. */
  isWhole(typed) {
    return !this.chosen && this.offers.some(({ term }) => term === typed.replace(/^vocab:/, ":"));
  }
}
