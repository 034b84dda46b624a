// Builds the page. Text enters only as text nodes and attribute values, never as markup.
'use strict';

const byId = id => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(3)) if (child || child === 0) node.append(child);
  return node;
}

// Functions among the attributes listen for the event of that name. Empty children are left out.
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function setChildren(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const faint = (...children) => html('p', {class: 'faint'}, children);
const link = (text, click) => html('button', {class: 'link', click}, text);
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const distinct = values => [...new Set(values)];
const listOf = value => (Array.isArray(value) ? value : []);
const inWords = value =>
  value === true ? 'yes' : value === false ? 'no' : typeof value === 'object' ? JSON.stringify(value) : String(value);

function shortNumber(value) {
  if (value === null || value === undefined) return '';
  const size = Math.abs(value);
  return size === 0 || (size >= 0.001 && size < 1e5) ? String(+Number(value).toPrecision(size < 1000 ? 3 : 5))
    : Number(value).toExponential(1).replace('.0e', 'e').replace('e+', 'e');
}

function tableRow([name, ...values]) {
  return html('tr', {}, html('th', {scope: 'row'}, name), values.map(value => html('td', {}, value)));
}

function plainTable(headings, rows) {
  return html('table', {class: 'plain'},
    headings && html('thead', {}, html('tr', {}, headings.map(heading => html('th', {}, heading)))),
    html('tbody', {}, rows.map(tableRow)));
}

// A table that makes its rows a page at a time.
function pagedTable(headings, items, rowOf, pageSize = 100) {
  const table = plainTable(headings, []), more = link('', addPage);
  function addPage() {
    const body = table.tBodies[0];
    fill(body, {}, items.slice(body.rows.length, body.rows.length + pageSize).map(item => tableRow(rowOf(item))));
    more.textContent = `Show more (${(items.length - body.rows.length).toLocaleString('en')} left)`;
    more.hidden = body.rows.length >= items.length;
  }
  addPage();
  return html('div', {}, table, html('p', {}, more));
}

// What the reader has chosen. It lives in the address, so that a link shows the same to someone else.
const state = {
  values: new URLSearchParams(),
  read() { this.values = new URLSearchParams(location.hash.slice(1)); },
  get(name) { return this.values.get(name) ?? ''; },
  set(name, value) {
    if (value === '') this.values.delete(name);
    else this.values.set(name, value);
    try {
      history.replaceState(null, '', `#${this.values}`);
    } catch {
      // A sandboxed frame may not change its address. The choice holds all the same.
    }
  },
};

// `options` are [value, text] pairs; the first is the default.
function chooser(name, label, options, changed) {
  if (!options.some(([value]) => String(value) === state.get(name))) state.values.delete(name);
  const select = html('select', {id: name, 'aria-label': label, change() { state.set(name, select.value); changed(); }},
    options.map(([value, text]) => html('option', {value}, text)));
  if (state.get(name)) select.value = state.get(name);
  return select;
}

function searchBox(placeholder, changed) {
  return html('input', {
    id: 'search', type: 'search', placeholder, 'aria-label': 'Search', value: state.get('search'),
    input(event) { state.set('search', event.target.value); changed(); },
  });
}

// True of a text that holds every word of the search, in any case. A * stands for anything.
function searchMatcher() {
  const words = state.get('search').toLowerCase().split(/\s+/).filter(Boolean).map(word => word.split('*'));
  return text => {
    const lower = text.toLowerCase();
    return words.every(parts => {
      let from = 0;
      return parts.every(part => {
        const at = lower.indexOf(part, from);
        from = at + part.length;
        return at >= 0;
      });
    });
  };
}
