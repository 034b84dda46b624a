// The header, and the step from the address to what is on screen.

// A view fills an element. It may return a function that draws what its controls choose.
const views = [
  report.diff && ['changes', 'Changes', changesView],
  ['summary', 'Summary', summaryView],
  ['heat', 'Heat map', heatView],
  ['speed', 'Accuracy and speed', speedView],
  ['claims', 'Observed and claimed', claimsView],
  ['devices', 'Devices', devicesView],
].filter(Boolean);

const shown = {view: null, choices: null, cell: '', draw: null, opener: null};
const placesLeft = new Map(); // by the choices of a view: where the reader was in it

const scroller = () => byId('view').querySelector('.page, #heat');
const stops = () => [...byId('view').querySelectorAll('a, button, input, select, summary, [tabindex]')];

// Typing and choosing keep the controls, and with them the focus. Any other step builds the view anew.
function showView([name, , build], choices) {
  const focus = stops().indexOf(document.activeElement), hadFocus = focus >= 0 || byId('detail').contains(document.activeElement);
  const byControl = name === shown.view && ['input', 'change'].includes(window.event?.type);
  placesLeft.set(shown.choices, {top: scroller()?.scrollTop, focus});
  if (!byControl) shown.draw = build(byId('view'));
  shown.draw?.();
  Object.assign(shown, {view: name, choices});
  for (const tab of byId('tabs').children) tab.setAttribute('aria-current', tab.dataset.view === name && 'page');
  if (byControl) return;
  const left = placesLeft.get(choices);
  scroller().scrollTop = left?.top ?? 0;
  if (left?.focus >= 0 || hadFocus) (stops()[left?.focus] ?? byId('heat') ?? byId('view')).focus({preventScroll: true});
}

// The focus follows a link into the panel, and returns when that closes. In the heat map it stays, for the arrow keys.
function showChosenCell() {
  const panel = byId('detail'), focused = document.activeElement, inPanel = panel.contains(focused), cell = chosenCell();
  if (byId('view').contains(focused)) shown.opener = focused;
  showCell(cell);
  heatMap?.choose(cell);
  if (panel.hidden) {
    if (inPanel) (shown.opener?.isConnected ? shown.opener : byId('view')).focus({preventScroll: true});
  } else if (inPanel || focused.matches('#view a')) {
    (inPanel && panel.querySelector('.chips [aria-current=true]') || panel).focus();
  }
}

function followAddress() {
  const view = views.find(([name]) => name === state.get('view')) ?? views[0], choices = `${view[0]} ${state.with(NO_CELL)}`;
  const cell = Object.keys(NO_CELL).map(name => state.get(name)).join('\n');
  if (choices !== shown.choices) showView(view, choices);
  if (cell !== shown.cell) showChosenCell();
  shown.cell = cell;
  document.title = [state.get('cell'), view[1], 'clgauge'].filter(Boolean).join(' · ');
}

// Only what casts doubt on every view stands above them all. The other warnings are in the view of the devices.
function showHeader() {
  const failures = cells.filter(hasFailed).length;
  const partial = report.sources.filter(({run}) => !run.complete || run.shard);
  setChildren(byId('tabs'), views.map(([view, title]) => link(title, {view}, {'data-view': view})));
  setChildren(byId('headline'), `${counted(ownDevices().length, 'device')} · ${counted(cells.length, 'cell')} · `,
    html('span', {class: failures ? 'bad' : undefined}, `${failures.toLocaleString('en')} failing`));
  setChildren(byId('alerts'),
    partial.map(({path, run}) => html('p', {}, `⚠ ${path}: ${run.complete ? 'only one shard of a run' : 'the run is incomplete'}.`)),
    report.findings.filter(finding => finding.alarming && finding.headline).map(({text}) =>
      html('p', {class: 'alarming'}, `✗ ${text} `, link('See which', {view: 'devices'}))));
}

function readAddress() {
  state.read();
  followAddress();
}

addEventListener('DOMContentLoaded', () => {
  if (shown.view === 'claims') shown.choices = null;
  shown.cell = '';
  followAddress();
});
addEventListener('popstate', readAddress);
addEventListener('resize', () => heatMap?.drawRows());
addEventListener('keydown', event => event.key === 'Escape' && state.get('cell') && go(NO_CELL));
showHeader();
readAddress();
