// The view of a diff: what changed since the results given with --against.

function changeRow([, , worse, words, newer, older]) {
  const cell = allCells[newer ?? older];
  const side = place => (place === null ? '' : cellLink(allCells[place],
    `${allCells[place].verdict}${allCells[place].ulps === null || allCells[place].word ? '' : `, ${shortNumber(allCells[place].ulps)} ulp`}`));
  return [[worse && html('span', {class: 'bad'}, '✗ '), cell && [html('code', {}, cellName(cell)), html('small', {}, flagsText(cell))]],
    side(older), side(newer), words];
}

// A fault is [pair, heading, worse, title, words, cell].
function faultChanges(faults) {
  return [...groupBy(faults, ([, heading]) => heading)].map(([heading, group]) => [
    html('h3', {class: group[0][2] ? 'bad' : undefined}, heading),
    html('ul', {class: 'changed-faults'}, group.map(([, , , title, words, cell]) =>
      html('li', {}, html('b', {}, cellLink(allCells[cell], title)), faint(words))))]);
}

function pairSection(pair, faults, changes) {
  const kinds = distinct(changes.map(([, kind]) => kind));
  return [html('h2', {}, pair.title), faint(pair.summary), faultChanges(faults), kinds.map(kind => {
    const ofKind = changes.filter(change => change[1] === kind), worse = ofKind.some(change => change[2]);
    return html('details', {open: ofKind.length <= 20 || (worse && !faults.length) ? '' : undefined},
      html('summary', {}, html('b', {class: worse ? 'bad' : undefined}, `${report.diff.kinds[kind]}: ${ofKind.length.toLocaleString('en')}`)),
      pagedTable(['cell', 'before', 'now', 'change'], ofKind, changeRow, 50));
  })];
}

function changesView(view) {
  const {verdict, clean, notes, pairs, faults, changes} = report.diff, page = html('div', {class: 'page'});
  const cellOf = ([, , , , newer, older]) => allCells[newer ?? older];
  setChildren(view, html('div', {class: 'controls'}, searchBox('Search'),
    chooser('only', 'changes', [['', 'All changes'], ['worse', 'Only what is worse']])), page);
  return () => {
    const counts = ([, , worse]) => worse || !choice('only');
    const wanted = searched(changes.filter(counts), change => cellOf(change)?.test ?? '',
      change => (cellOf(change) ? `${cellName(cellOf(change))} ${flagsText(cellOf(change))} ${change[3]}` : change[3]));
    const wantedFaults = searched(faults.filter(counts), fault => allCells[fault[5]].test, fault => `${fault[3]} ${fault[4]}`);
    setChildren(page, html('h2', {class: clean ? 'good' : 'bad'}, verdict), faint(`Against ${report.sources.at(-1).path}.`), notes.map(note => faint(note)),
      pairs.map((pair, place) => pairSection(pair, ...[wantedFaults, wanted].map(list => list.filter(([own]) => own === place)))));
  };
}
