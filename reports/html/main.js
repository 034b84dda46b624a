// The header, and the choice of a view.

const views = [
  report.diff && ['changes', 'Changes', changesView],
  ['heat', 'Heat map', heatView],
  ['speed', 'Accuracy and speed', speedView],
  ['claims', 'Observed and claimed', claimsView],
  ['devices', 'Devices', devicesView],
].filter(Boolean);

let leaving = new AbortController();

function showView() {
  const current = views.find(([name]) => name === state.get('view')) ?? views[0];
  for (const tab of byId('tabs').children) tab.setAttribute('aria-current', tab.dataset.view === current[0] && 'page');
  leaving.abort();
  leaving = new AbortController();
  current[2](byId('view'), leaving.signal);
}

function showHeader() {
  const failures = cells.filter(hasFailed).length;
  setChildren(byId('tabs'), views.map(([name, title]) => html('button', {'data-view': name, click() {
    state.set('view', name);
    showCell(null);
    showView();
  }}, title)));
  setChildren(byId('headline'), `${counted(ownDevices().length, 'device')} · ${counted(cells.length, 'cell')} · `,
    html('span', {class: failures ? 'bad' : undefined}, `${failures.toLocaleString('en')} failing`));
  setChildren(byId('alerts'), report.warnings.map(text => html('p', {}, `⚠ ${text}`)),
    report.findings.filter(finding => finding.alarming && finding.headline).map(({text}) =>
      html('p', {class: 'alarming'}, `✗ ${text} `, link('See which', () => { location.hash = 'view=devices'; }))));
}

function followAddress() {
  state.read();
  showView();
  showCell(allCells[+(state.get('cell') || -1)]);
}

addEventListener('DOMContentLoaded', () => (state.get('cell') || state.get('view') === 'claims') && followAddress());
addEventListener('hashchange', followAddress);
addEventListener('keydown', event => event.key === 'Escape' && showCell(null));
showHeader();
followAddress();
