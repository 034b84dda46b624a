// The data that reports/html/write_html.c writes. A short index of the cells is read at once; a cell's whole
// record is put together when someone asks for it.

const report = JSON.parse(byId('report').textContent);
const {devices, flagSets} = report;
const hasFailed = cell => cell.rank >= report.verdicts.indexOf('fail');

function readCells() {
  const [rows, strings] = ['index', 'strings'].map(id => JSON.parse(byId(id).textContent));
  return rows.map(([device, flags, width, rank, test, variant, mark, text, limit, reason, fault, used, ulps, digest], id) => ({
    id, device, flags, width, rank, used, ulps, digest, test: strings[test], variant: strings[variant],
    verdict: report.verdicts[rank], mark: strings[mark], text: strings[text], limit: strings[limit],
    reason: strings[reason], fault: strings[fault], sameBits: false,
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
    else if (like && like.digest && cell.digest && like.device === cell.device && like.test === cell.test &&
             like.variant === cell.variant) {
      cell.sameBits = like.digest === cell.digest;
      cell.otherBits = !cell.sameBits;
    }
  }
}
markSameBits();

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

// Above 0 if `a` is worse, by the rule of the terminal table.
function badness(a, b) {
  return a.rank - b.rank || (a.used !== null && b.used !== null && a.used - b.used) || (a.ulps ?? 0) - (b.ulps ?? 0);
}

const flagsText = cell => flagSets[cell.flags].flags || 'no flags';
const cellName = cell => [cell.test, cell.variant, cell.width > 1 && `×${cell.width}`].filter(Boolean).join(' ');

// A correctly rounded result is the best there is, though its error may be all of half an ulp.
const shareUsed = cell => (cell.verdict !== 'pass' || cell.limit === 'cr' ? 0 : Math.min(cell.used ?? 0, 1));

function shadeOf(cell) {
  if (hasFailed(cell)) return cell.mark === 'known' || cell.mark === 'flaky' ? 'failed known' : 'failed';
  if (cell.verdict !== 'pass') return cell.verdict === 'skip' ? 'skipped' : 'measured';
  return shareUsed(cell) > 0 ? `used${Math.ceil(4 * shareUsed(cell))}` : 'exact';
}

// A few characters that say without colour what the shade says.
function entryText(cell, sameBits) {
  const word = {skip: '–', 'build-error': '✗ build', crash: '✗ crash', timeout: '✗ hang', error: '✗ error'};
  const text = sameBits ? '=' : cell.fault || cell.text;
  return word[cell.verdict] ?? (hasFailed(cell) ? `✗ ${text}` : cell.verdict === 'measured' ? `~${text}` : text);
}

const errorText = cell =>
  cell.ulps === null ? cell.text : `${shortNumber(cell.ulps)} ulp${cell.limit && ` (limit ${cell.limit})`}`;

// Devices with the same cells, verdicts and bits as an earlier one are folded into it.
const twinsOf = place => devices.filter((device, other) => device.twin === place && other !== place).length;
const ownDevices = () => devices.map((_, place) => place).filter(place => !devices[place].old);
const unfoldedDevices = () => ownDevices().filter(place => devices[place].twin === place);
const deviceHeading = place =>
  [devices[place].label, twinsOf(place) > 0 && html('small', {}, `and ${twinsOf(place)} with the same bits`)];
