// The first view: which device fails least, in what, and the faults.

const ranOn = groupBy(cells.filter(cell => cell.verdict !== 'skip'), cell => cell.device);
const rankWords = rank => report.ranks[rank - 1];

// A device that was tested more shows more faults. So devices are ranked only by the cells that all of them ran.
function sharedCells(places) {
  const keyOf = cell => `${cell.test}\n${cell.variant}\n${cell.flags}\n${cell.width}`;
  const keys = places.map(place => new Set(ranOn.get(place).map(keyOf)));
  const shared = new Set([...keys[0] ?? []].filter(key => keys.every(own => own.has(key))));
  return {count: shared.size, all: keys.every(own => own.size === shared.size), has: cell => shared.has(keyOf(cell))};
}

const byGravity = (a, b) => a.counts.map((count, i) => count - b.counts[i]).find(Boolean) ?? 0;

// Fewest faults of the gravest rank first, then of the next. `counts` has one for each rank.
function standings(places, shared) {
  return places.map(place => {
    const faults = faultsOf(place);
    const compared = faults.filter(seen => !shared.count || seen.some(fault => fault.cells.some(shared.has)));
    return {place, faults, compared, counts: report.ranks.map((_, i) => compared.filter(([{rank}]) => rank === i + 1).length)};
  }).sort((a, b) => (shared.count ? byGravity(a, b) : 0));
}

function faultsInWords({faults, compared, counts}) {
  const gravest = counts.find(Boolean), others = faults.length - compared.length;
  const examples = compared.slice(0, Math.min(2, gravest)).map(([{title}]) => title).join('; ');
  const found = !gravest ? 'No fault.' : compared.length === 1 ? `1 fault: ${examples}.`
    : `${compared.length} faults. The gravest${gravest > 2 ? ' include' : ''}: ${examples}.`;
  return found + (others ? ` Other tests show ${others} more.` : '');
}

function verdictBlock(ranked, shared) {
  const heading = (text, good) => html('h2', {id: 'answer', class: good ? 'good' : undefined}, text);
  if (!ranked.length) return heading('No cell ran');
  const name = ({place}) => labelOf(place);
  if (ranked.length === 1)
    return heading(`${name(ranked[0])} has ${ranked[0].faults.length ? counted(ranked[0].faults.length, 'fault')
      : `no fault in ${counted(shared.count, 'cell')}`}`, !ranked[0].faults.length);
  if (ranked.every(({faults}) => !faults.length)) return heading('No device has a fault', true);
  if (!shared.count) return heading('No cell ran on all of these devices, so they are not ranked');
  const best = ranked.filter(standing => byGravity(standing, ranked[0]) === 0);
  const who = best.length === ranked.length ? 'The devices rank equal'
    : `${new Intl.ListFormat('en').format(best.map(name))} fail${best.length > 1 ? '' : 's'} least`;
  return [heading(who + (shared.all ? '' : ' in the tests that all devices ran')),
    [...groupBy(best, faultsInWords)].map(([words, alike]) =>
      html('p', {class: 'best'}, alike.length < best.length ? `${alike.map(name).join('; ')}: ` : best.length > 1 && 'On each: ', words)),
    faint('Devices are ranked by their gravest faults first. ', !shared.all &&
      `Only the ${counted(shared.count, 'cell')} that all of them ran count, and “+1” is a fault that was found outside those. `,
    'A cell is one test under one set of compiler flags at one vector width.')];
}

function rankingTable(ranked) {
  const entry = (count, all) => [count ? html('b', {}, count) : '0', all > count && html('span', {class: 'faint'}, ` +${all - count}`)];
  return scrolling(fill(plainTable(['faults', ...report.ranks, 'all'], ranked.map(({place, faults, compared, counts}) => [
    link(deviceHeading(place), {view: 'summary', device: deviceKey(place)}),
    ...counts.map((count, i) => entry(count, faults.filter(([{rank}]) => rank === i + 1).length)),
    entry(compared.length, faults.length)])), {id: 'ranking'}, []));
}

// Of math each type is an area of its own, as devices differ most there.
const areaOf = test => (familyOf(test) === 'math' ? `math ${typeOf(test)}`.trim() : familyOf(test));

function areaTable(places) {
  const byArea = places.map(place => groupBy(groupBy(ranOn.get(place), cell => cell.test), ([test]) => areaOf(test)));
  const areas = distinct(byArea.flatMap(own => [...own.keys()])).sort((a, b) => b.startsWith('math') - a.startsWith('math') || a.localeCompare(b));
  const entry = (area, place, tests) => {
    const failing = tests?.filter(([, own]) => own.some(hasFailed)).length, [family, type = ''] = area.split(' ');
    if (!tests) return html('span', {class: 'faint'}, 'not run');
    return link([failing ? html('b', {class: 'bad'}, failing) : '0', ` of ${tests.length.toLocaleString('en')}`],
      {view: 'heat', device: deviceKey(place), show: failing ? 'failures' : '', family, type});
  };
  return scrolling(fill(plainTable(['failing tests', ...areas], places.map((place, i) =>
    [labelOf(place), ...areas.map(area => entry(area, place, byArea[i].get(area)))])), {id: 'areas'}, []));
}

function exampleLink({example, exampleCell}) {
  const cell = cells[exampleCell];
  return cell && cellLink(cell, example.text || cellName(cell));
}

// `seen` is one fault, as each run of a device saw it.
function faultBlock(seen, places) {
  const [fault] = seen, own = seen.flatMap(({cells}) => cells);
  const elsewhere = places.filter(place => place !== fault.device && report.faults.some(other => other.device === place && other.id === fault.id));
  const rows = [['rule', fault.rule], ['where', fault.scope], ['cure', fault.cure],
    ['also on', elsewhere.map(labelOf).join('; ')], ['known on', listOf(fault.known_on).join('; ')]];
  return html('li', {class: `fault rank${fault.rank}`},
    html('h3', {}, fault.title, ' ', html('span', {class: 'badge'}, rankWords(fault.rank))),
    html('p', {}, code(exampleLink(fault)), ' · ', link(`${counted(own.length, 'cell')} of ${counted(distinct(own.map(cell => cell.test)).length, 'test')}`,
      {view: 'heat', device: deviceKey(fault.device), fault: fault.id})),
    html('dl', {}, rows.filter(([, text]) => text).map(([name, text]) => [html('dt', {}, name), html('dd', {}, text)])));
}

function faultSection(place, places) {
  const faults = searched(faultsOf(place), seen => distinct(seen.flatMap(({cells}) => cells.map(cell => cell.test))).join(' '),
    ([{title, scope = '', rank}]) => `${title} ${scope} ${rankWords(rank)}`);
  return [html('h2', {}, `${labelOf(place)}: ${counted(faults.length, 'fault')}`, state.get('search') && ` of ${faultsOf(place).length}`),
    html('ol', {class: 'faults'}, faults.map(seen => faultBlock(seen, places)))];
}

function summaryView(view) {
  const places = unfoldedDevices().filter(place => ranOn.has(place)), shared = sharedCells(places), ranked = standings(places, shared);
  const order = ranked.map(({place}) => place), list = html('div', {id: 'faults'});
  setChildren(view, html('div', {class: 'page'}, verdictBlock(ranked, shared),
    ranked.length > 1 && rankingTable(ranked), order.length > 0 && areaTable(order),
    report.warnings.length > 0 && faint(link(`${counted(report.warnings.length, 'note')} on these runs`, {view: 'devices'})),
    report.faults.length > 0 && [html('div', {class: 'controls inline'}, searchBox('Search the faults: sin, crash'),
      order.length > 1 && chooser('device', 'device', [['', 'All devices'], ...deviceOptions(order)])), list]));
  return () => setChildren(list, (choice('device') ? [deviceNamed(choice('device'))] : order).map(place => faultSection(place, order)));
}
