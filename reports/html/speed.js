// Accuracy against speed: what a flag set, a native_ or a half_ function buys, and what it costs.

const tradeKinds = {flags: ['●', 'flags'], native: ['▲', 'native_'], half: ['■', 'half_']};

// `speed` is 0 where a kernel ran too briefly to tell.
const readTrades = () => report.trades.map(([kind, cell, reference, speed]) => ({
  kind, speed, cell: cells[cell], reference: cells[reference],
  name: cells[cell].test + (kind === 'flags' ? ` ${flagSets[cells[cell].flags].label}` : ''),
}));

// A wild result would squeeze all others into one line, so the axis ends here.
const MOST_PLOTTED_ULPS = 1e7;
const plottedUlps = cell => Math.min(cell.ulps, MOST_PLOTTED_ULPS);

const speedText = speed => `${shortNumber(+speed.toPrecision(2))}×`;

// Names the fastest points first, and leaves out a name that would cover another.
function labelPoints(plot, trades) {
  const taken = [];
  for (const {name, speed, cell} of trades.slice(0, 200)) {
    const text = name.replace(/^math\//, ''), width = 6 * text.length, y = plot.y(plottedUlps(cell));
    const x = plot.x(speed) + 9 + width < plot.right ? plot.x(speed) + 9 : plot.x(speed) - 9 - width;
    if (taken.some(other => Math.abs(other.y - y) < 12 && x < other.x + other.width + 18 && other.x < x + width + 18)) continue;
    taken.push({x, y, width});
    plot.add(svg('text', {class: 'label', x, y: y + 4, 'pointer-events': 'none'}, text));
  }
}

function tradeChart(trades) {
  const most = (start, value) => trades.reduce((high, trade) => Math.max(high, value(trade)), start);
  const plot = plotFrame({
    id: 'trades', title: 'Worst error against speed', width: 860, height: 340, yTitle: 'worst error in ulps',
    xTitle: 'speed against the plain function with no flags',
    xScale: {...logScale(0.8 / most(1.5, trade => 1 / trade.speed), 1.3 * most(2, trade => trade.speed), 2), text: speedText},
    yScale: logScale(0.1, 2 * most(8, trade => plottedUlps(trade.cell))),
  });
  plot.add(svg('line', {class: 'limit', x1: plot.x(1), x2: plot.x(1), y1: plot.top, y2: plot.bottom}));
  labelPoints(plot, trades);
  plot.add(trades.map(({kind, cell, name, speed}) => svg('text', {
    class: hasFailed(cell) ? 'point bad' : 'point', x: plot.x(speed), y: plot.y(plottedUlps(cell)) + 4, 'text-anchor': 'middle',
    click: () => showCell(cell),
  }, hasFailed(cell) ? '✗' : tradeKinds[kind][0], svg('title', {}, `${name}: ${speedText(speed)}, ${errorText(cell)}`))));
  return [plot.picture, faint(Object.values(tradeKinds).map(kind => kind.join(' ')).join(' · '),
    ' · ✗ fails. Lower is more accurate, and further right is faster.',
    trades.some(({cell}) => cell.ulps > MOST_PLOTTED_ULPS) && ` Errors over ${shortNumber(MOST_PLOTTED_ULPS)} ulps are drawn at the top.`)];
}

function tradeRow({kind, cell, reference, speed}) {
  return [html('code', {}, cell.test), kind === 'flags' ? flagsText(cell) : `in place of ${reference.test}`,
    speed ? speedText(speed) : html('span', {class: 'faint'}, 'too brief'),
    cellLink(cell, `${hasFailed(cell) ? '✗ ' : ''}${errorText(cell)}`), cellLink(reference, errorText(reference))];
}

function speedView(view) {
  const all = readTrades(), page = html('div', {class: 'page'});
  const places = distinct([...all.filter(trade => trade.speed), ...all].map(trade => trade.cell.device));
  function update() {
    const device = +(state.get('of') || places[0]), kind = state.get('kind'), matches = searchMatcher();
    const trades = all.filter(trade => trade.cell.device === device && (!kind || trade.kind === kind) &&
      matches(`${trade.cell.test} ${flagsText(trade.cell)}`)).sort((a, b) => b.speed - a.speed);
    const timed = trades.filter(trade => trade.speed > 0 && trade.cell.ulps !== null);
    setChildren(page, html('h2', {}, 'Accuracy against speed'),
      timed.length > 0 && tradeChart(timed),
      trades.some(trade => !trade.speed) && faint('A kernel that ran too briefly has no speed: its time is mostly the ' +
        'launch. More inputs (--inputs, or --depth standard) give it one. A compact file holds no times.'),
      trades.length ? pagedTable(['test', 'with', 'speed', 'worst error', 'worst error without'], trades, tradeRow)
        : faint('Nothing to compare. This needs a test both with and without flags, or a native_ or half_ function beside the plain one.'));
  }
  setChildren(view, html('div', {class: 'controls'}, searchBox('Search', update),
    places.length > 0 && chooser('of', 'device', places.map(place => [place, devices[place].label]), update),
    chooser('kind', 'kind', [['', 'Flags, native_ and half_'], ...Object.entries(tradeKinds).map(([kind, [, name]]) => [kind, name])], update)),
  page);
  update();
}
