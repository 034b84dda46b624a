// What the reader has chosen. It lives in the address, by name and not by position, so that Back returns to it and a
// link still holds in a report of newer results.

const state = {
  values: new URLSearchParams(),
  read() { this.values = new URLSearchParams(location.hash.slice(1)); },
  get(name) { return this.values.get(name) ?? ''; },
  // The address after these changes. '' removes a value, and a change of view starts afresh.
  with(changes) {
    const values = new URLSearchParams('view' in changes ? '' : this.values);
    for (const [name, value] of Object.entries(changes)) {
      if (value === '') values.delete(name);
      else values.set(name, value);
    }
    return values;
  },
  // A `minor` step, such as one more letter of a search, is no stop for Back.
  set(changes, minor = false) {
    const before = String(this.values);
    this.values = this.with(changes);
    try {
      history[minor || before === String(this.values) ? 'replaceState' : 'pushState'](null, '', `#${this.values}`);
    } catch {
      // A sandboxed frame may not change its address. The choice holds all the same.
    }
  },
};

function go(changes, minor = false) {
  state.set(changes, minor);
  followAddress();
}

function link(text, changes, attributes = {}) {
  return html('a', {...attributes, href: `#${state.with(changes)}`, click(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  }}, text);
}

// From the most lasting trait to the least.
function deviceKey(place) {
  const {description: {name, platform, driver, pci, id}, source} = devices[place], {path, run} = report.sources[source];
  const twice = devices.some((other, i) => i !== place && other.description.name === name && other.description.driver === driver);
  return [name, platform, driver, ...(twice ? [run.host, pci, id, path] : [])].map(part => String(part ?? '').replaceAll('|', ' ')).join('|');
}

// The device of that name and platform that shares most of the other traits; undefined if there is none.
function deviceNamed(key, places = ownDevices()) {
  const wanted = key.split('|');
  const likeness = place => deviceKey(place).split('|').map((part, i) => +(part === wanted[i])).join('');
  return places.map(place => [likeness(place), place]).filter(([like]) => like.startsWith('11'))
    .sort((a, b) => b[0].localeCompare(a[0]))[0]?.[1];
}

const flagsKey = place => flagSets[place].flags.split(' ').sort().join(' ') || 'none';

const NO_CELL = {cell: '', variant: '', with: '', x: '', on: '', run: ''};
const runKey = cell => (devices[cell.device].old ? 'old' : runsOf(cell.device).length > 1 ? runName(cell) : '');
const cellKey = cell =>
  ({cell: cell.test, variant: cell.variant, with: flagsKey(cell.flags), x: cell.width, on: deviceKey(cell.device), run: runKey(cell)});

// The cell that the address names; undefined if it names none, or the report lacks it.
function chosenCell() {
  const [test, variant, flags, width, on, run] = Object.keys(NO_CELL).map(name => state.get(name));
  if (!test) return undefined;
  const alike = (run === 'old' ? allCells.slice(cells.length) : cells).filter(cell =>
    cell.test === test && cell.variant === variant && cell.width === +width && flagsKey(cell.flags) === flags);
  const device = deviceNamed(on, run === 'old' ? distinct(alike.map(cell => cell.device)) : ownDevices());
  const found = alike.filter(cell => cell.device === device);
  return found.find(cell => runKey(cell) === run) ?? found[0];
}

const cellLink = (cell, text, attributes) => link(text, cellKey(cell), attributes);

// `options` are [value, text] pairs; the first is the default.
function chooser(name, label, options) {
  const select = html('select', {id: name, 'aria-label': label, change: () => go({[name]: select.value})},
    options.map(([value, text]) => html('option', {value}, text)));
  const place = name === 'device' ? deviceNamed(state.get(name)) : undefined;
  select.value = place === undefined ? state.get(name) : deviceKey(place);
  if (select.selectedIndex < 0) select.selectedIndex = 0;
  return select;
}

// What a chooser shows, which is its default if the address asks for something that this report lacks.
const choice = name => byId(name)?.value ?? '';

function searchBox(placeholder) {
  return html('input', {
    id: 'search', type: 'search', placeholder, 'aria-label': 'Search', value: state.get('search'),
    input: ({target}) => go({search: target.value}, state.get('search') !== ''),
  });
}

// Keeps the items that have every word of the search: "sin" finds native_sin, but neither sinh nor "missing". A word
// that names a test is looked for in names only, and one that stands nowhere is taken as a word's beginning.
function searched(items, nameOf, textOf) {
  for (const word of state.get('search').toLowerCase().split(/\s+/).filter(Boolean)) {
    const body = word.split(/\*+/).map(part => part.replace(/\W/g, '\\$&')).join('\\S*');
    const start = (/^[a-z0-9]/.test(word) ? '(?<![a-z0-9])' : '') + body, whole = start + (/[a-z0-9]$/.test(word) ? '(?![a-z0-9])' : '');
    const all = item => `${nameOf(item)} ${textOf(item)}`;
    let found = [];
    for (const [pattern, text] of [[whole, nameOf], [whole, all], [start, nameOf], [start, all]]) {
      const expression = new RegExp(pattern, 'i');
      if (!found.length) found = items.filter(item => expression.test(text(item)));
    }
    items = found;
  }
  return items;
}
