// The view of a diff: what changed since the results given with --against.

function changeRow([, , worse, words, newer, older]) {
  const cell = allCells[newer ?? older];
  const side = place => (place === null ? '' : cellLink(allCells[place],
    `${allCells[place].verdict}${allCells[place].ulps === null ? '' : `, ${shortNumber(allCells[place].ulps)} ulp`}`));
  return [[worse && html('span', {class: 'bad'}, '✗ '), cell && [html('code', {}, cellName(cell)), html('small', {}, flagsText(cell))]],
    side(older), side(newer), words];
}

function pairSection(pair, changes) {
  const kinds = distinct(changes.map(([, kind]) => kind));
  return [html('h2', {}, pair.title), faint(pair.summary), kinds.map(kind => {
    const ofKind = changes.filter(change => change[1] === kind), worse = ofKind.some(change => change[2]);
    return html('details', {open: worse || ofKind.length <= 20 ? '' : undefined},
      html('summary', {}, html('b', {class: worse ? 'bad' : undefined}, `${report.diff.kinds[kind]}: ${ofKind.length.toLocaleString('en')}`)),
      pagedTable(['cell', 'before', 'now', 'change'], ofKind, changeRow, 50));
  })];
}

function changesView(view) {
  const {verdict, clean, notes, pairs, changes} = report.diff, page = html('div', {class: 'page'});
  function update() {
    const matches = searchMatcher(), onlyWorse = state.get('only');
    const wanted = changes.filter(([, , worse, words, newer, older]) => {
      const cell = allCells[newer ?? older];
      return (worse || !onlyWorse) && matches(cell ? `${cellName(cell)} ${flagsText(cell)} ${words}` : words);
    });
    setChildren(page, html('h2', {class: clean ? 'good' : 'bad'}, verdict), notes.map(note => faint(note)),
      pairs.map((pair, place) => pairSection(pair, wanted.filter(change => change[0] === place))));
  }
  setChildren(view, html('div', {class: 'controls'}, searchBox('Search', update),
    chooser('only', 'changes', [['', 'All changes'], ['worse', 'Only what is worse']], update)), page);
  update();
}
