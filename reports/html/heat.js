// The heat map: a row a test, a column a device and flag set. An entry is the worst of its widths and variants.

const ROW_HEIGHT = 23, SPARE_ROWS = 12, COLUMN_WIDTH = 50, GAP = 7, LIMIT_WIDTH = 44, LEAST_DEVICE_WIDTH = 130;

const familyOf = test => test.split('/')[0];
const typeOf = test => /\/([fiu](?:8|16|32|64))$/.exec(test)?.[1] ?? '';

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
const columnOf = cell => cell.device * flagSets.length + cell.flags;

function cellFilter() {
  const [family, type, device, flags, width] = ['family', 'type', 'device', 'flags', 'width'].map(name => state.get(name));
  const shown = new Set(device === '' ? unfoldedDevices() : device === 'all' ? ownDevices() : [+device]);
  const tests = new Set(testNames.filter(test => (!family || familyOf(test) === family) && (!type || typeOf(test) === type)));
  const matches = state.get('search') && searchMatcher();
  return cell => shown.has(cell.device) && tests.has(cell.test) && (flags === '' || cell.flags === +flags) &&
    (!width || cell.width === +width) &&
    (!matches || matches(`${cell.test} ${cell.variant} ${flagSets[cell.flags].flags} ${cell.verdict} ${cell.reason}`));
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
  if (cell.flags === 0) row.limit ||= cell.limit;
}

function selectGrid() {
  const byTest = new Map(), columns = new Set(), wanted = cells.filter(cellFilter());
  for (const cell of wanted) {
    if (!byTest.has(cell.test))
      byTest.set(cell.test, {
        test: cell.test, place: testPlaces.get(cell.test), entries: new Map(), failingDevices: new Set(), worst: cell, used: 0,
      });
    addToRow(byTest.get(cell.test), cell);
    columns.add(columnOf(cell));
  }
  return {
    rows: [...byTest.values()].filter(rowFilters[state.get('show')][1]).sort(rowOrders[state.get('order')][1]),
    columns: [...columns].sort((a, b) => a - b).map(key => ({
      key, device: Math.floor(key / flagSets.length), flagSet: flagSets[key % flagSets.length],
    })).map((column, i, all) => ({...column, first: column.device !== all[i - 1]?.device})),
  };
}

function deviceHeader(place, span) {
  const {label, odd, failures, description} = devices[place], twins = twinsOf(place);
  return html('th', {class: 'first', colspan: span, scope: 'colgroup', title: `${label}\n${description.name}, driver ${description.driver}`},
    html('div', {}, label),
    html('small', {class: failures || odd ? 'bad' : 'faint'}, odd && 'odd one out · ',
      failures ? `✗ ${counted(failures, 'cell')}` : 'no failure', twins > 0 && ` · ${twins + 1} alike`));
}

function heatTable({rows, columns}) {
  const spans = new Map();
  for (const {device} of columns) spans.set(device, (spans.get(device) ?? 0) + 1);
  const nameWidth = 24 + 7.3 * Math.min(42, rows.reduce((most, row) => Math.max(most, row.test.length), 12));
  const widths = [nameWidth, LIMIT_WIDTH, ...columns.map(({device, first, flagSet}) => (first ? GAP : 0) +
    Math.max(COLUMN_WIDTH, LEAST_DEVICE_WIDTH / spans.get(device), Math.min(120, 5.5 * flagSet.label.length)))];
  const count = (rows.length < testNames.length ? `${rows.length.toLocaleString('en')} of ` : '') + counted(testNames.length, 'test');
  return html('table', {style: `--row: ${ROW_HEIGHT}px; width: ${widths.reduce((a, b) => a + b)}px`, 'aria-rowcount': rows.length + 2},
    html('colgroup', {}, widths.map(width => html('col', {style: `width: ${width}px`}))),
    html('thead', {},
      html('tr', {}, html('th', {class: 'name'}, html('span', {id: 'count'}, count)), html('th'),
        [...spans].map(([place, span]) => deviceHeader(place, span))),
      html('tr', {}, html('th', {class: 'name'}, 'test'), html('th', {title: 'In ulps, in the first column of flags'}, 'limit'),
        columns.map(({flagSet, first}) =>
          html('th', {class: first ? 'first' : undefined, scope: 'col', title: flagSet.flags || 'no flags'}, flagSet.label)))),
    html('tbody'));
}

function heatEntry(entry, {key, first}, chosenKey) {
  if (!entry) return html('td', {class: first ? 'first' : undefined});
  const cell = entry.worst;
  return html('td', {
    class: `entry ${shadeOf(cell)}${first ? ' first' : ''}${key === chosenKey ? ' chosen' : ''}`, 'data-cell': cell.id,
    style: `--used: ${Math.round(100 * shareUsed(cell))}%`,
    title: `${cellName(cell)}, ${flagsText(cell)}\n${cell.verdict}${cell.mark && ` (${cell.mark})`}: ${cell.reason || errorText(cell)}`,
  }, entryText(cell, entry.sameBits), cell.mark === 'new' || cell.mark === 'worse' ? '↑' : '');
}

class HeatMap {
  constructor() {
    this.box = html('div', {
      id: 'heat', tabindex: 0, 'aria-label': 'Heat map. The arrow keys move from entry to entry.',
      scroll: () => this.drawRows(), keydown: event => this.step(event),
      click: ({target}) => target.dataset.cell && showCell(cells[target.dataset.cell]),
    });
  }

  update() {
    this.grid = selectGrid();
    setChildren(this.box, this.grid.rows.length ? heatTable(this.grid) : faint('No test matches.'));
    this.box.scrollTop = 0;
    this.drawRows(true);
  }

  drawRows(afresh) {
    const {rows, columns} = this.grid, body = this.box.querySelector('tbody'), chosen = cells[state.get('cell')];
    const top = Math.floor(this.box.scrollTop / ROW_HEIGHT), bottom = Math.min(rows.length, top + Math.ceil(innerHeight / ROW_HEIGHT));
    if (!body || (!afresh && top >= this.from && bottom <= this.to)) return;
    [this.from, this.to] = [Math.max(0, top - SPARE_ROWS), Math.min(rows.length, bottom + SPARE_ROWS)];
    const spacer = count => count > 0 && html('tr', {style: `height: ${count * ROW_HEIGHT}px`, 'aria-hidden': true}, html('td'));
    setChildren(body, spacer(this.from), rows.slice(this.from, this.to).map(row => html('tr', {},
      html('th', {class: 'name', scope: 'row', title: row.test}, row.test), html('td', {class: 'limit'}, row.limit),
      columns.map(column => heatEntry(row.entries.get(column.key), column, row.test === chosen?.test && columnOf(chosen))))),
    spacer(rows.length - this.to));
  }

  // To the next entry in the arrow's direction.
  step(event) {
    const move = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[event.key];
    if (!move) return;
    event.preventDefault();
    const {rows, columns} = this.grid, chosen = cells[state.get('cell')];
    let row = rows.findIndex(({test}) => test === chosen?.test), column = columns.findIndex(({key}) => chosen && key === columnOf(chosen));
    const [down, across] = row < 0 || column < 0 ? [0, 1] : move;
    if (row < 0 || column < 0) [row, column] = [0, -1];
    do [row, column] = [row + down, column + across];
    while (rows[row] && columns[column] && !rows[row].entries.has(columns[column].key));
    if (!rows[row] || !columns[column]) return;
    if (row < this.from || row >= this.to) this.box.scrollTop = row * ROW_HEIGHT;
    showCell(rows[row].entries.get(columns[column].key).worst);
    this.box.querySelector('.chosen')?.scrollIntoView({block: 'nearest', inline: 'nearest'});
  }
}

function heatControls(map) {
  const update = () => map.update(), named = values => values.filter(Boolean).map(value => [value, value]);
  const filter = (name, all, options) => options.length > 1 ? chooser(name, name, [['', all], ...options], update) : state.values.delete(name);
  const folded = unfoldedDevices().length < ownDevices().length;
  const choices = table => Object.entries(table).map(([value, [text]]) => [value, text]);
  return html('div', {class: 'controls'},
    searchBox('Search: sin, math/*/f32, crash', update),
    chooser('show', 'rows', choices(rowFilters).filter(([value]) => value !== 'regressions' || cells.some(cell => cell.mark)), update),
    filter('family', 'All families', named(distinct(testNames.map(familyOf)))),
    filter('type', 'All types', named(distinct(testNames.map(typeOf)))),
    filter('device', folded ? 'Devices that differ' : 'All devices',
      [...(folded ? [['all', 'All devices']] : []), ...ownDevices().map(place => [place, devices[place].label])]),
    filter('flags', 'All flags', flagSets.map(({flags}, place) => [place, flags || 'no flags'])),
    filter('width', 'All widths', distinct(cells.map(cell => cell.width)).sort((a, b) => a - b).map(width => [width, `width ${width}`])),
    chooser('order', 'order', choices(rowOrders), update));
}

function heatLegend() {
  const sample = (shade, text, used = 0) => html('span', {class: `entry ${shade}`, style: `--used: ${used}%`}, text);
  const item = (...children) => html('span', {}, children);
  return html('div', {class: 'legend'},
    item('Worst error in ulps. Shade and bar: limit used ', [1, 2, 3, 4].map(i => sample(`used${i}`, `${25 * i}%`, 25 * i))),
    item(sample('exact', '0.50'), ' exact, or correctly rounded (cr)'), item(sample('failed', '✗'), ' fails'),
    cells.some(cell => cell.mark) && item(sample('failed', '✗↑'), ' new or worse'),
    item(sample('measured', '~'), ' no limit'), item(sample('skipped', '–'), ' skipped'),
    item(html('b', {}, '='), ' same bits as with no flags'));
}

function heatView(view, signal) {
  const map = new HeatMap();
  setChildren(view, heatControls(map), map.box, heatLegend());
  document.addEventListener('chosen', () => map.drawRows(true), {signal});
  addEventListener('resize', () => map.drawRows(), {signal});
  map.update();
}
