// The data that reports/html/write_html.c writes. A short index of the cells is read at once; a cell's whole
// record is put together when someone asks for it.

const report = JSON.parse(byId('report').textContent);
const {devices, flagSets} = report;
const hasFailed = cell => cell.rank >= report.verdicts.indexOf('fail');

// `member` is a device of one file, and `device` the first member that is the same device.
function readCells() {
  const [rows, strings] = ['index', 'strings'].map(id => JSON.parse(byId(id).textContent));
  return rows.map(([member, flags, width, rank, rounded, proven, test, variant, mark, brief, reason, word, used, ulps, limit, digest], id) => ({
    id, member, device: devices[member].firstRun ?? member, flags, width, rank, rounded: rounded > 0, proven: proven > 0, used, ulps, limit, digest,
    test: strings[test], variant: strings[variant], verdict: report.verdicts[rank], mark: strings[mark], brief: strings[brief],
    reason: strings[reason], word: strings[word], sameBits: false, faults: [],
  }));
}

// Under --against, the old side of each change follows the report's own cells.
const allCells = readCells();
const cells = allCells.slice(0, report.cellCount);

// The cells are sorted, and those without flags come first in each variant.
function markSameBits() {
  const plain = new Map();
  for (const cell of cells) {
    const like = plain.get(cell.width);
    if (flagSets[cell.flags].flags === '') plain.set(cell.width, cell);
    else if (like && like.digest && cell.digest && like.member === cell.member && like.test === cell.test &&
             like.variant === cell.variant) {
      cell.sameBits = like.digest === cell.digest;
      cell.otherBits = !cell.sameBits;
    }
  }
}
markSameBits();

for (const fault of report.faults) {
  fault.cells = fault.cells.map(id => cells[id]);
  fault.device = devices[fault.member].firstRun;
  for (const cell of fault.cells) cell.faults.push(fault);
}

let archive;

// The records come after this script in the file.
const stillLoading = () => document.readyState === 'loading';

// The record, and the words of the command that reruns it. Each is a list of pieces, which are stored once.
function detailsOf(cell) {
  archive ??= [byId('records').textContent.split('\n'), JSON.parse(byId('pieces').textContent)];
  const [records, pieces] = archive;
  const [fields, rerun] = JSON.parse(records[cell.id]).map(places => places.map(place => pieces[place]));
  return {record: JSON.parse(fields.join('')), rerun};
}

// Above 0 if `a` is worse. Of equal errors, the proven one stands for both.
const badness = (a, b) =>
  a.rank - b.rank || (a.ulps ?? 0) - (b.ulps ?? 0) || (a.used ?? 0) - (b.used ?? 0) || a.proven - b.proven;

const familyOf = test => test.split('/')[0];
const typeOf = test => /\/([fiu](?:8|16|32|64))$/.exec(test)?.[1] ?? '';
const flagsText = cell => flagSets[cell.flags].flags || 'no flags';
const cellName = cell => [cell.test, cell.variant, cell.width > 1 && `×${cell.width}`].filter(Boolean).join(' ');

// A correctly rounded result is the best there is, though its error may be all of half an ulp.
const shareUsed = cell => (cell.verdict !== 'pass' || cell.rounded ? 0 : Math.min(cell.used ?? (cell.limit ? cell.ulps / cell.limit : 0), 1));

function shadeOf(cell) {
  if (hasFailed(cell)) return cell.mark === 'known' || cell.mark === 'flaky' ? 'failed known' : 'failed';
  if (cell.verdict !== 'pass') return cell.verdict === 'skip' ? 'skipped' : 'measured';
  return shareUsed(cell) > 0 ? `used${Math.ceil(4 * shareUsed(cell))}` : 'exact';
}

// Three digits, or as many as it takes for an error over its limit not to read as the limit.
function ulpsText({ulps, limit}) {
  if (ulps > 0 && ulps < 0.005) return '<0.01';
  const text = ulps > 0 && ulps < 9.995 ? ulps.toFixed(2) : shortNumber(ulps);
  return limit !== null && ulps > limit && +text <= limit ? String(ulps) : text;
}

const limitText = cell => (cell.rounded ? 'round' : cell.limit === 0 ? 'exact' : shortNumber(cell.limit));

const isOverLimit = cell => cell.ulps > (cell.limit ?? 0);

// A few characters that say without colour what the shade says. A number is always in ulps.
function entryText(cell, sameBits) {
  const words = {skip: '–', 'build-error': '✗ build', crash: '✗ crash', timeout: '✗ hang', error: '✗ error'};
  if (cell.verdict in words) return words[cell.verdict];
  if (hasFailed(cell)) return `✗ ${cell.brief || cell.word || (isOverLimit(cell) ? ulpsText(cell) : 'wrong')}`;
  if (sameBits) return '=';
  const text = cell.brief || (cell.ulps === null ? 'ok' : ulpsText(cell));
  return [cell.verdict === 'measured' && '~', text, cell.proven && cell.ulps > 0 && html('sup', {}, 'max')];
}

const errorText = cell => (cell.ulps === null ? cell.brief || cell.verdict
  : `${ulpsText(cell)} ulp${cell.limit === null || cell.rounded ? '' : ` (limit ${shortNumber(cell.limit)})`}`);

// One device may come in several files, such as a standard and an exhaustive run.
const deviceRuns = groupBy(devices.map((_, place) => place).filter(place => !devices[place].old), place => devices[place].firstRun);
const runsOf = place => deviceRuns.get(place) ?? [place];
const ownDevices = () => [...deviceRuns.keys()];
const sourceOf = member => report.sources[devices[member].source];

function runName({member, device}) {
  const depths = runsOf(device).map(run => sourceOf(run).run.depth);
  return distinct(depths).length === depths.length ? sourceOf(member).run.depth : sourceOf(member).path;
}

// Without what only tells its runs apart.
function labelOf(place) {
  const shared = device => {
    const [first, ...others] = runsOf(device).map(run => devices[run].label.split(', '));
    return first.filter(part => others.every(other => other.includes(part))).join(', ');
  };
  const label = shared(place);
  return runsOf(place).length > 1 && !ownDevices().some(other => other !== place && shared(other) === label) ? label : devices[place].label;
}

// Devices with the same cells, verdicts and bits as an earlier one are folded into it.
const isFolded = place => runsOf(place).every(run => devices[run].twin !== run);
const twinsOf = place => ownDevices().filter(other => isFolded(other) && devices[other].twin === place).length;
const unfoldedDevices = () => ownDevices().filter(place => !isFolded(place));
const isOdd = place => runsOf(place).some(run => devices[run].odd);
const deviceHeading = place => [labelOf(place), twinsOf(place) > 0 && small(`and ${twinsOf(place)} with the same bits`)];
const deviceOptions = places => places.map(place => [deviceKey(place), labelOf(place)]);

// A device's faults, gravest first. Each is the list of what its runs saw of it, the gravest and widest view first.
const faultsOf = place =>
  [...groupBy(report.faults.filter(fault => fault.device === place).sort((a, b) => a.rank - b.rank), fault => fault.id).values()]
    .map(seen => seen.sort((a, b) => a.rank - b.rank || b.cells.length - a.cells.length));
