// The order of values: numbers by size, then dates by time, durations by length, and then text.

const [NUMBERS, DATES, DURATIONS, TEXTS] = [0, 1, 2, 3];
const NUMBER_TYPES = /^(decimal|double|float|long|int|short|byte|unsigned\w+|\w*[iI]nteger)$/;
const DATE_TYPES = /^(date|dateTime|dateTimeStamp|gYear|gYearMonth)$/;
const NUMERAL = /^[-+−]?((\d+|\d{1,3}(,\d{3})+)(\.\d*)?|\.\d+)(e[-+]?\d{1,3})?$/i;
const VERSION = /^\d+\.\d+\.\d/;
const DURATION = /^-?P(?=.)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(?:T(\d+H)?(\d+M)?([\d.]+S)?)?$/;
// A year and a month are the calendar's mean ones.
const SECONDS = [31_556_952, 2_629_746, 604_800, 86_400, 3600, 60, 1];

/** Text in a reader's order: "Åsa" beside "Asa", and "page 9" before "page 10". */
const compareText = new Intl.Collator("en", { numeric: true }).compare;

function sizeOfNumber(text) {
  const plain = text.replaceAll(",", "").replace("−", "-").replace("INF", "Infinity");
  // A double would make one number of two long ids.
  return /^-?\d{16,}$/.test(plain) ? BigInt(plain) : Number(plain);
}

function sizeOfDuration([text, ...parts]) {
  const seconds = parts.reduce((sum, part, at) => sum + parseFloat(part ?? 0) * SECONDS[at], 0);
  return text.startsWith("-") ? -seconds : seconds;
}

/** Where a leaf stands among others. `readsNumerals` if a text such as "-1.5" is a number. */
function sortKey(graph, leaf, readsNumerals) {
  const text = leafText(graph, leaf);
  const duration = DURATION.exec(text);
  let [scale, size] = [TEXTS, 0];
  if (DATE_TYPES.test(leaf.type)) {
    // A time with no zone is taken as UTC, so that the order is the same for every reader.
    [scale, size] = [DATES, Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text)];
  } else if (NUMBER_TYPES.test(leaf.type) || (readsNumerals && NUMERAL.test(text.trim()))) {
    [scale, size] = [NUMBERS, sizeOfNumber(text.trim())];
  } else if (duration) [scale, size] = [DURATIONS, sizeOfDuration(duration)];
  return Number.isNaN(size) ? { scale: TEXTS, size: 0, text } : { scale, size, text };
}

/** What gives the keys of one column's leaves. Beside "1.2.3", "1.10" is no number. */
function keysAmong(graph, leaves) {
  const readsNumerals = !leaves.some((leaf) => VERSION.test(leafText(graph, leaf)));
  return (leaf) => sortKey(graph, leaf, readsNumerals);
}

function compareKeys(one, other) {
  if (one.scale !== other.scale) return one.scale - other.scale;
  if (one.size < other.size) return -1;
  if (one.size > other.size) return 1;
  return one.scale === TEXTS ? compareText(one.text, other.text) : 0;
}
