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

// Names the fastest points first, and leaves out a name that would cover another, or a point.
function labelPoints(plot, trades) {
  const taken = trades.map(({speed, cell}) => ({x: plot.x(speed) - 5, y: plot.y(plottedUlps(cell)), width: 10}));
  for (const {name, speed, cell} of trades.slice(0, 200)) {
    const text = name.replace(/^math\//, ''), width = 6.3 * text.length, y = plot.y(plottedUlps(cell));
    const x = plot.x(speed) + 9 + width < plot.right ? plot.x(speed) + 9 : plot.x(speed) - 9 - width;
    if (taken.some(other => Math.abs(other.y - y) < 12 && x < other.x + other.width + 2 && other.x < x + width + 2)) continue;
    taken.push({x, y, width});
    plot.add(svg('text', {class: 'label', x, y: y + 4, 'pointer-events': 'none'}, text));
  }
}

// `from` and `to` are logarithms of speeds.
function tradePlot(all, from, to) {
  const trades = all.filter(({speed}) => Math.log2(speed) >= from && Math.log2(speed) <= to), scale = linearScale(from, to, 6);
  const plot = plotFrame({
    id: 'trades', title: 'Worst error against speed', width: Math.max(340, Math.min(860, innerWidth - 32)), height: 340,
    xTitle: 'speed against the plain function with no flags', yTitle: 'worst error in ulps',
    xScale: {share: speed => scale.share(Math.log2(speed)), ticks: scale.ticks.map(tick => 2 ** tick), text: speedText},
    yScale: logScale(0.1, 2 * trades.reduce((most, {cell}) => Math.max(most, plottedUlps(cell)), 8)),
  });
  if (from < 0 && to > 0) plot.add(svg('line', {class: 'limit', x1: plot.x(1), x2: plot.x(1), y1: plot.top, y2: plot.bottom}));
  labelPoints(plot, trades);
  plot.add(trades.map(({kind, cell, name, speed}) => svg('text', {
    class: hasFailed(cell) ? 'point bad' : 'point', x: plot.x(speed), y: plot.y(plottedUlps(cell)) + 4, 'text-anchor': 'middle',
    click: () => go(cellKey(cell)),
  }, hasFailed(cell) ? '✗' : tradeKinds[kind][0], svg('title', {}, `${name}: ${speedText(speed)}, ${errorText(cell)}`))));
  return plot;
}

// The trades are sorted, the fastest first.
function tradeChart(trades) {
  const low = Math.log2(Math.min(0.7, trades.at(-1).speed)) - 0.3, high = Math.log2(Math.max(2, trades[0].speed)) + 0.4;
  return [zoomable(low, high, 0.25, (from, to) => [tradePlot(trades, from, to)]),
    faint(Object.values(tradeKinds).map(kind => kind.join(' ')).join(' · '), ' · ✗ fails. Lower is more accurate, and further right is faster. Each time was taken once, so a busy machine scatters the speeds.',
      trades.some(({cell}) => cell.ulps > MOST_PLOTTED_ULPS) && ` Errors over ${shortNumber(MOST_PLOTTED_ULPS)} ulps are drawn at the top.`)];
}

function tradeRow({kind, cell, reference, speed}) {
  return [code(cell.test), kind === 'flags' ? flagsText(cell) : `in place of ${reference.test}`,
    speed ? speedText(speed) : html('span', {class: 'faint'}, 'not timed'),
    cellLink(cell, `${hasFailed(cell) ? '✗ ' : ''}${errorText(cell)}`), cellLink(reference, errorText(reference))];
}

// With the same bits there is nothing to trade, and a difference in time is often noise.
const isOfKind = (trade, kind) => (trade.cell.sameBits ? kind === 'same' : !kind || trade.kind === kind);

function speedView(view) {
  const all = readTrades(), page = html('div', {class: 'page'});
  const places = distinct([...all.filter(trade => trade.speed), ...all].map(trade => trade.cell.device));
  setChildren(view, html('div', {class: 'controls'}, searchBox('Search: sin, fast'),
    places.length > 0 && chooser('device', 'device', deviceOptions(places)),
    chooser('kind', 'kind', [['', 'Flags, native_ and half_'], ...Object.entries(tradeKinds).map(([kind, [, name]]) => [kind, name]),
      ['same', 'flags that change no bit']])),
  page);
  return () => {
    const device = deviceNamed(choice('device')), kind = choice('kind');
    const trades = searched(all.filter(trade => trade.cell.device === device && isOfKind(trade, kind)),
      trade => trade.cell.test, trade => flagsText(trade.cell)).sort((a, b) => b.speed - a.speed);
    const timed = trades.filter(trade => trade.speed > 0 && trade.cell.ulps !== null);
    setChildren(page, html('h2', {}, 'Accuracy against speed'),
      timed.length > 0 && tradeChart(timed),
      trades.some(trade => !trade.speed) && faint('A kernel that ran too briefly has no speed: its time is mostly the ' +
        'launch. More inputs (--inputs, or --depth standard) give it one. A baseline holds no times.'),
      trades.length ? pagedTable(['test', 'with', 'speed', 'worst error', 'worst error without'], trades, tradeRow)
        : faint('Nothing to compare. This needs a test both with and without flags, or a native_ or half_ function beside the plain one.'));
  };
}
