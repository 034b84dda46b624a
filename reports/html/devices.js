// Two views of the devices: observed against claimed, and what each is.

function observation(cell) {
  if (!cell) return '';
  const {claimed, observed} = detailsOf(cell).record;
  const text = observed === undefined || observed === null ? cell.verdict : inWords(observed);
  return [cellLink(cell, hasFailed(cell) ? `✗ ${text}` : text, {class: hasFailed(cell) ? 'bad' : undefined, title: cell.reason}),
  claimed !== undefined && claimed !== null && html('small', {}, `claimed: ${inWords(claimed)}`)];
}

// Without a choice of flags: no flags, and whatever fails under others.
function probeTable(probes, places, plainest) {
  const rows = new Map(), flags = choice('under');
  const keyOf = cell => `${cellName(cell)}\n${cell.flags}`;
  for (const cell of probes) {
    if (flags === 'all' || (flags ? flagsKey(cell.flags) === flags : cell.flags === plainest || hasFailed(cell)))
      rows.set(keyOf(cell), {cell, byDevice: new Map()});
  }
  for (const cell of probes) rows.get(keyOf(cell))?.byDevice.set(cell.device, cell);
  const sorted = [...rows.values()].sort((a, b) => cellName(a.cell).localeCompare(cellName(b.cell)) || a.cell.flags - b.cell.flags);
  return pagedTable(['probe', ...places.map(deviceHeading)], sorted, ({cell, byDevice}) => [
    [html('code', {}, cellName(cell)), flagSets[cell.flags].flags && html('small', {}, flagsText(cell))],
    ...places.map(place => observation(byDevice.get(place)))]);
}

function advertisedTable(places) {
  const claims = places.map(place => devices[place].description.claims ?? {}), rows = [];
  for (const type of distinct(claims.flatMap(Object.keys)).sort())
    for (const name of distinct(claims.flatMap(claim => Object.keys(claim[type] ?? {}))))
      rows.push([`${type} ${name.replaceAll('_', ' ')}`, ...claims.map(claim => inWords(claim[type]?.[name] ?? '–'))]);
  return rows.length > 0 && [html('h2', {}, 'What the drivers advertise'), scrolling(plainTable(['', ...places.map(deviceHeading)], rows))];
}

function claimsView(view) {
  if (stillLoading()) {
    setChildren(view, html('div', {class: 'page'}, faint('Loading…')));
    return null;
  }
  const places = unfoldedDevices(), page = html('div', {class: 'page'});
  const probes = cells.filter(cell => cell.test.startsWith('probe/') && places.includes(cell.device));
  const sets = distinct(probes.map(cell => cell.flags)).sort((a, b) => a - b);
  const update = () => setChildren(page, html('h2', {}, 'Observed against claimed'),
    probes.length ? [faint('What each device was seen to do. ✗ marks a claim or a rule that it does not keep.'), probeTable(probes, places, sets[0])]
      : faint('These results hold no probes. "clgauge run probe" runs them.'),
    advertisedTable(places));
  setChildren(view, sets.length > 1 && html('div', {class: 'controls'}, chooser('under', 'flags',
    [['', 'Plain, and failures'], ['all', 'All flags'], ...sets.map(place => [flagsKey(place), flagSets[place].flags || 'no flags'])])), page);
  return update;
}

function findingBlock({text, alarming, headline, examples}) {
  if (headline) return html('h2', {}, text);
  return [html('p', {class: alarming ? 'bad' : undefined}, text),
    examples.length > 0 && html('ul', {}, examples.map(example => html('li', {class: 'mono'}, example)))];
}

function deviceRow(place) {
  const {description} = devices[place], runs = runsOf(place), failures = sumOf(runs, run => devices[run].failures);
  const lines = (first, ...others) => [inWords(first ?? ''), others.filter(Boolean).map(line => small(inWords(line)))];
  const runLines = member => {
    const {path, run} = sourceOf(member);
    return html('div', {}, lines(path, run.host, run.started, [run.depth, run.seed !== undefined && `seed ${run.seed}`].filter(Boolean).join(', '),
      ...listOf(devices[member].description.environment)));
  };
  return [[html('b', {}, labelOf(place)), isOdd(place) && html('div', {class: 'bad'}, 'odd one out')],
    lines(description.name, description.pci, description.uuid), lines(description.driver, description.platform, description.version),
    runs.map(runLines),
    ...['pass', 'measured', 'skip'].map(verdict => sumOf(runs, run => devices[run].verdicts[verdict]).toLocaleString('en')),
    failures ? link(`✗ ${failures.toLocaleString('en')}`, {view: 'heat', device: deviceKey(place), show: 'failures'}, {class: 'bad'}) : '0'];
}

function devicesView(view) {
  setChildren(view, html('div', {class: 'page'}, report.findings.map(findingBlock), html('h2', {}, 'Devices'),
    pagedTable(['', 'name', 'driver', 'run', 'pass', 'measured', 'skip', 'fail'], ownDevices(), deviceRow),
    report.warnings.length > 0 && [html('h2', {}, 'Notes on the runs'), html('ul', {id: 'notes'}, report.warnings.map(text => html('li', {}, text)))]));
}
