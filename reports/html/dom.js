// Builds the page. Text enters only as text nodes and attribute values, never as markup.
'use strict';

const byId = id => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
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
const code = text => html('code', {}, text);
const small = (...children) => html('small', {}, children);
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const distinct = values => [...new Set(values)];
const sumOf = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
const listOf = value => (Array.isArray(value) ? value : []);
const inWords = value =>
  value === true ? 'yes' : value === false ? 'no' : typeof value === 'object' ? JSON.stringify(value) : String(value);

function shortNumber(value) {
  if (value === null || value === undefined) return '';
  const size = Math.abs(value);
  return size === 0 || (size >= 0.001 && size < 1e5) ? String(size < 1000 ? +Number(value).toPrecision(3) : Math.round(value))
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
  const table = plainTable(headings, []), body = table.tBodies[0];
  const more = html('button', {click() {
    const first = body.rows.length;
    addPage();
    fill(body.rows[first], {tabindex: -1}, []).focus();
  }});
  function addPage() {
    fill(body, {}, items.slice(body.rows.length, body.rows.length + pageSize).map(item => tableRow(rowOf(item))));
    more.textContent = `Show more (${(items.length - body.rows.length).toLocaleString('en')} left)`;
    more.hidden = body.rows.length >= items.length;
  }
  addPage();
  return html('div', {}, scrolling(table), html('p', {}, more));
}

// In a narrow window a wide table moves sideways, and the page does not.
const scrolling = table => html('div', {class: 'scrolling'}, table);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
