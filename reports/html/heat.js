// The heat map: a row a test, a column a device and flag set. An entry is the worst of its widths and variants.

const ROW_HEIGHT = 23, SPARE_ROWS = 12, COLUMN_WIDTH = 70, GAP = 7, LIMIT_WIDTH = 44, LEAST_DEVICE_WIDTH = 130;

function devicesDiffer(row) {
  const seen = new Map();
  return [...row.entries.values()].some(({worst}) => {
    if (worst.verdict === 'skip') return false;
    if (!seen.has(worst.flags)) seen.set(worst.flags, worst);
    const first = seen.get(worst.flags);
    return first.rank !== worst.rank || first.ulps !== worst.ulps;
  });
}

const rowFilters = {
  '': ['All rows', () => true],
  failures: ['Failures', row => hasFailed(row.worst)],
  regressions: ['New or worse', row => row.regressed],
  near: ['Over ¾ of the limit', row => hasFailed(row.worst) || row.used > 0.75],
  flags: ['Flags change bits', row => row.otherBits],
  devices: ['Devices differ', devicesDiffer],
};

// The exact families are most of the tests, and nearly all of their entries read 0.
const isExactFamily = row => /^(convert|integer|relational)\//.test(row.test);
const rowOrders = {
  '': ['Failures first', (a, b) => hasFailed(b.worst) - hasFailed(a.worst) || isExactFamily(a) - isExactFamily(b) ||
    b.failingDevices.size - a.failingDevices.size || a.place - b.place],
  name: ['By name', (a, b) => a.place - b.place],
  used: ['By limit used', (a, b) => hasFailed(b.worst) - hasFailed(a.worst) || b.used - a.used || a.place - b.place],
};

const testNames = distinct(cells.map(cell => cell.test)).sort(new Intl.Collator('en', {numeric: true}).compare);
const testPlaces = new Map(testNames.map((test, place) => [test, place]));

// So that several devices fit side by side, the sets other than no flags and fast math can share a column.
const columnSets = [...flagSets, {flags: 'the worst under all other flags', label: 'others'}];
const isCrowded = unfoldedDevices().length > 1 && distinct(cells.map(cell => cell.device * flagSets.length + cell.flags)).length > 20;
const keepsColumn = flagSets.map(({flags}) => flags === '' || flags === '-cl-fast-relaxed-math');
let sharesColumns = false;
const columnOf = cell => cell.device * columnSets.length + (sharesColumns && !keepsColumn[cell.flags] ? flagSets.length : cell.flags);

function chosenCells() {
  const [family, type, device, flags, width, fault] = ['family', 'type', 'device', 'flags', 'width', 'fault'].map(choice);
  const places = new Set(device === '' ? unfoldedDevices() : device === 'all' ? ownDevices() : [deviceNamed(device)]);
  const faulty = new Set(report.faults.filter(({id, device}) => id === fault && places.has(device)).flatMap(({cells}) => cells.map(cell => cell.test)));
  const tests = new Set(testNames.filter(test =>
    (!family || familyOf(test) === family) && (!type || typeOf(test) === type) && (!fault || faulty.has(test))));
  const sets = flagSets.map((_, place) => !flags || flags === 'all' || flagsKey(place) === flags);
  return searched(cells.filter(cell => places.has(cell.device) && tests.has(cell.test) && sets[cell.flags] && (!width || cell.width === +width)),
    cell => cell.test, cell => `${cell.variant} ${flagSets[cell.flags].flags} ${cell.verdict} ${cell.reason} ${cell.faults[0]?.title ?? ''}`);
}

function addToRow(row, cell) {
  if (!row.entries.has(columnOf(cell))) row.entries.set(columnOf(cell), {worst: cell, sameBits: true});
  const entry = row.entries.get(columnOf(cell));
  if (badness(cell, entry.worst) > 0) entry.worst = cell;
  if (badness(cell, row.worst) > 0) row.worst = cell;
  entry.sameBits &&= cell.sameBits || cell.verdict === 'skip';
  if (hasFailed(cell)) row.failingDevices.add(cell.device);
  row.otherBits ||= cell.otherBits;
  row.regressed ||= cell.mark === 'new' || cell.mark === 'worse';
  row.used = Math.max(row.used, shareUsed(cell));
  if (cell.flags === 0) row.limit ||= limitText(cell);
}

function selectGrid() {
  sharesColumns = isCrowded && !choice('flags') && ['', 'all'].includes(choice('device'));
  const byTest = new Map(), columns = new Set(), wanted = chosenCells();
  for (const cell of wanted) {
    if (!byTest.has(cell.test))
      byTest.set(cell.test, {
        test: cell.test, place: testPlaces.get(cell.test), entries: new Map(), failingDevices: new Set(), worst: cell, used: 0,
      });
    addToRow(byTest.get(cell.test), cell);
    columns.add(columnOf(cell));
  }
  return {
    rows: [...byTest.values()].filter(rowFilters[choice('show')][1]).sort(rowOrders[choice('order')][1]),
    columns: [...columns].sort((a, b) => a - b).map(key => ({
      key, device: Math.floor(key / columnSets.length), flagSet: columnSets[key % columnSets.length],
    })).map((column, i, all) => ({...column, first: column.device !== all[i - 1]?.device})),
  };
}

function deviceHeader(place, span) {
  const {description} = devices[place], label = labelOf(place), odd = isOdd(place), twins = twinsOf(place), faults = faultsOf(place).length;
  return html('th', {class: 'first', colspan: span, scope: 'colgroup', title: `${label}\n${description.name}, driver ${description.driver}`},
    html('div', {}, label),
    html('small', {class: faults || odd ? 'bad' : 'faint'}, odd && 'odd one out · ',
      faults ? `✗ ${counted(faults, 'fault')}` : 'no fault', twins > 0 && ` · ${twins + 1} alike`));
}

function heatTable({rows, columns}) {
  const spans = new Map();
  for (const {device} of columns) spans.set(device, (spans.get(device) ?? 0) + 1);
  const longest = rows.reduce((most, row) => Math.max(most, row.test.length), 12);
  const nameWidth = Math.min(24 + 7.3 * Math.min(32, longest), 0.42 * innerWidth);
  const widths = [nameWidth, LIMIT_WIDTH, ...columns.map(({device, first, flagSet}) => (first ? GAP : 0) +
    Math.max(COLUMN_WIDTH, LEAST_DEVICE_WIDTH / spans.get(device), Math.min(140, 6.5 * flagSet.label.length)))];
  const count = (rows.length < testNames.length ? `${rows.length.toLocaleString('en')} of ` : '') + counted(testNames.length, 'test');
  return html('table', {style: `--row: ${ROW_HEIGHT}px; width: ${widths.reduce((a, b) => a + b)}px`, 'aria-rowcount': rows.length + 2},
    html('colgroup', {}, widths.map(width => html('col', {style: `width: ${width}px`}))),
    html('thead', {},
      html('tr', {}, html('th', {class: 'name'}, html('span', {id: 'count'}, count)), html('th'),
        [...spans].map(([place, span]) => deviceHeader(place, span))),
      html('tr', {}, html('th', {class: 'name'}, 'test'), html('th', {title: 'The largest error that the specification allows, in ulps, with no flags'}, 'limit'),
        columns.map(({flagSet, first}) =>
          html('th', {class: first ? 'first' : undefined, scope: 'col', title: flagSet.flags || 'no flags'}, flagSet.label)))),
    html('tbody'));
}

function heatEntry(entry, {key, first}, chosenKey) {
  if (!entry) return html('td', {class: first ? 'first' : undefined});
  const cell = entry.worst;
  return html('td', {
    class: `entry ${shadeOf(cell)}${first ? ' first' : ''}`, 'data-cell': cell.id,
    id: key === chosenKey ? 'cursor' : undefined,
    style: `--used: ${Math.round(100 * shareUsed(cell))}%`,
    title: `${cellName(cell)}, ${flagsText(cell)}\n${cell.verdict}${cell.mark && ` (${cell.mark})`}: ${cell.reason || errorText(cell)}`,
  }, entryText(cell, entry.sameBits), cell.mark === 'new' || cell.mark === 'worse' ? '↑' : '');
}

let heatMap;

class HeatMap {
  constructor() {
    this.box = html('div', {
      id: 'heat', tabindex: 0, role: 'group', 'aria-activedescendant': 'cursor',
      'aria-label': 'Heat map. The arrow keys move from entry to entry, and Enter goes to its details.',
      scroll: () => this.drawRows(), keydown: event => this.step(event),
      click: ({target}) => target.closest('[data-cell]') && go(cellKey(cells[target.closest('[data-cell]').dataset.cell])),
    });
  }

  update() {
    this.grid = selectGrid();
    setChildren(this.box, this.grid.rows.length ? heatTable(this.grid) : faint('No test matches.'));
    this.box.scrollTop = 0;
    this.cursor = chosenCell() ?? this.cursor;
    this.drawRows(true);
  }

  // The cursor stays when the panel closes, so the arrow keys go on from there.
  choose(cell) {
    if (!cell || !this.box.isConnected) return;
    this.cursor = cell;
    const row = this.grid.rows.findIndex(({test}) => test === cell.test);
    if (row >= 0 && (row < this.from || row >= this.to)) this.box.scrollTop = (row - 3) * ROW_HEIGHT;
    this.drawRows(true);
    this.box.style.scrollPaddingLeft = `${this.box.querySelector('.name')?.offsetWidth}px`;
    byId('cursor')?.scrollIntoView({block: 'nearest', inline: 'nearest'});
  }

  drawRows(afresh) {
    const {rows, columns} = this.grid, body = this.box.querySelector('tbody'), chosen = this.cursor;
    const top = Math.floor(this.box.scrollTop / ROW_HEIGHT), bottom = Math.min(rows.length, top + Math.ceil(innerHeight / ROW_HEIGHT));
    if (!body || (!afresh && top >= this.from && bottom <= this.to)) return;
    [this.from, this.to] = [Math.max(0, top - SPARE_ROWS), Math.min(rows.length, bottom + SPARE_ROWS)];
    const spacer = count => count > 0 && html('tr', {style: `height: ${count * ROW_HEIGHT}px`, 'aria-hidden': true}, html('td'));
    setChildren(body, spacer(this.from), rows.slice(this.from, this.to).map(row => html('tr', {},
      html('th', {class: 'name', scope: 'row', title: row.test}, html('bdi', {}, row.test)), html('td', {class: 'limit'}, row.limit),
      columns.map(column => heatEntry(row.entries.get(column.key), column, row.test === chosen?.test && columnOf(chosen))))),
    spacer(rows.length - this.to));
  }

  // To the next entry in the arrow's direction.
  step(event) {
    const move = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[event.key];
    if (event.key === 'Enter' && this.cursor) {
      go(cellKey(this.cursor));
      byId('detail').focus();
    }
    if (!move || event.altKey || event.metaKey) return; // those are Back and Forward
    event.preventDefault();
    const {rows, columns} = this.grid, chosen = this.cursor;
    let row = rows.findIndex(({test}) => test === chosen?.test), column = columns.findIndex(({key}) => chosen && key === columnOf(chosen));
    const [down, across] = row < 0 || column < 0 ? [0, 1] : move;
    if (row < 0 || column < 0) [row, column] = [0, -1];
    do [row, column] = [row + down, column + across];
    while (rows[row] && columns[column] && !rows[row].entries.has(columns[column].key));
    if (!rows[row] || !columns[column]) return;
    go(cellKey(rows[row].entries.get(columns[column].key).worst), state.get('cell') !== '');
  }
}

function heatControls() {
  const named = values => distinct(values).filter(Boolean).map(value => [value, value]);
  const filter = (name, all, options, least = 2) => options.length >= least && chooser(name, name, [['', all], ...options]);
  const folded = unfoldedDevices().length < ownDevices().length;
  const choices = table => Object.entries(table).map(([value, [text]]) => [value, text]);
  const controls = html('div', {class: 'controls folding'},
    searchBox('Search: sin, math/*/f32, crash'),
    html('button', {class: 'unfold', 'aria-expanded': false, click: ({target}) => target.setAttribute('aria-expanded', controls.classList.toggle('open'))}, 'Filters'),
    chooser('show', 'rows', choices(rowFilters).filter(([value]) => value !== 'regressions' || cells.some(cell => cell.mark))),
    filter('fault', 'Any fault or none', [...new Map(report.faults.map(({id, title}) => [id, title]))], 1),
    filter('family', 'All families', named(testNames.map(familyOf))),
    filter('type', 'All types', named(testNames.map(typeOf))),
    filter('device', folded ? 'Devices that differ' : 'All devices', [...(folded ? [['all', 'All devices']] : []), ...deviceOptions(ownDevices())]),
    filter('flags', 'All flags', [...(isCrowded ? [['all', 'All flags, a column each']] : []),
      ...flagSets.map(({flags}, place) => [flagsKey(place), flags || 'no flags'])]),
    filter('width', 'All widths', distinct(cells.map(cell => cell.width)).sort((a, b) => a - b).map(width => [width, `width ${width}`])),
    chooser('order', 'order', choices(rowOrders)));
  return controls;
}

function heatView(view) {
  heatMap = new HeatMap();
  setChildren(view, heatControls(), heatMap.box, heatLegend());
  return () => heatMap.update();
}
