// The plots: a histogram of errors, error against the input, and the frame and the zoom that plots share.

function linearScale(low, high, tickCount = 4) {
  const rough = (high - low) / tickCount, unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find(factor => factor * unit >= rough) * unit, ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) ticks.push(i * step);
  return {share: value => (value - low) / (high - low), ticks, text: shortNumber};
}

// Values below `low` lie on the axis.
function logScale(low, high, base = 10) {
  const log = value => Math.log2(value) / Math.log2(base), ticks = [];
  const step = Math.max(1, Math.ceil((log(high) - log(low)) / 6));
  for (let power = Math.ceil(log(low) / step) * step; power <= log(high); power += step) ticks.push(base ** power);
  return {share: value => Math.max(0, log(value) - log(low)) / (log(high) - log(low)), ticks, text: shortNumber};
}

// Draws the axes. Returns the picture, and the places in it of values.
function plotFrame({id, title, width = 408, height = 150, xScale, yScale, xTitle, yTitle}) {
  const left = 52, right = width - 14, top = 14, bottom = height - 32;
  const x = value => left + xScale.share(value) * (right - left);
  const y = value => bottom - yScale.share(value) * (bottom - top);
  const picture = svg('svg', {id, viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': title},
    yScale.ticks.map(tick => [
      svg('line', {class: 'grid', x1: left, x2: right, y1: y(tick), y2: y(tick)}),
      svg('text', {x: left - 5, y: y(tick) + 3, 'text-anchor': 'end'}, yScale.text(tick))]),
    xScale.ticks.map(tick => [
      svg('line', {class: 'grid', x1: x(tick), x2: x(tick), y1: bottom, y2: bottom + 4}),
      svg('text', {x: x(tick), y: bottom + 14, 'text-anchor': 'middle'}, xScale.text(tick))]),
    svg('line', {class: 'grid', x1: left, x2: right, y1: bottom, y2: bottom}),
    svg('text', {x: (left + right) / 2, y: height - 3, 'text-anchor': 'middle'}, xTitle),
    svg('text', {transform: `translate(9 ${(top + bottom) / 2}) rotate(-90)`, 'text-anchor': 'middle'}, yTitle));
  return {picture, x, y, left, right, top, bottom, add: (...children) => fill(picture, {}, children)};
}

// `draw(from, to)` gives plots of that part of the range. Buttons zoom and move, and so does a drag across a plot.
function zoomable(low, high, least, draw) {
  let from = low, to = high, plots, dragged = null;
  const pictures = html('div'), button = (text, name, click) => html('button', {'aria-label': name, title: name, click}, text);
  function show(middle, span) {
    span = Math.min(high - low, Math.max(least, span));
    from = Math.max(low, Math.min(middle - span / 2, high - span));
    to = from + span;
    plots = draw(from, to);
    setChildren(pictures, plots.map(plot => plot.picture));
  }
  const shareAt = ({clientX}) => {
    const {picture, left, right} = plots[0], x = new DOMPoint(clientX).matrixTransform(picture.getScreenCTM().inverse()).x;
    return Math.max(0, Math.min(1, (x - left) / (right - left)));
  };
  const step = (shift, factor) => () => show((from + to) / 2 + shift * (to - from), factor * (to - from));
  fill(pictures, {class: 'zoomable',
    pointerdown(event) { dragged = {start: shareAt(event), bands: plots.map(plot => plot.picture.appendChild(svg('rect', {class: 'band'})))}; },
    pointermove: event => dragged?.bands.forEach((band, i) => {
      const {left, right, top, bottom} = plots[i], [a, b] = [dragged.start, shareAt(event)].map(share => left + share * (right - left));
      fill(band, {x: Math.min(a, b), width: Math.abs(a - b), y: top, height: bottom - top}, []);
    }),
    pointerup: finish, pointerleave: finish}, []);
  function finish(event) {
    if (!dragged) return;
    const {start, bands} = dragged, end = event.type === 'pointerleave' && event.pointerType === 'touch' ? start : shareAt(event);
    dragged = null;
    bands.forEach(band => band.remove());
    if (Math.abs(end - start) > 0.015) show(from + (start + end) / 2 * (to - from), Math.abs(end - start) * (to - from));
  }
  show(low, Infinity);
  return html('div', {}, pictures, html('div', {class: 'zoom'}, button('+', 'Zoom in', step(0, 0.5)), button('−', 'Zoom out', step(0, 2)),
    button('←', 'Move left', step(-0.4, 1)), button('→', 'Move right', step(0.4, 1)), button('All', 'Show all', step(0, Infinity)),
    html('span', {class: 'faint'}, 'or drag across the plot')));
}

const superscript = number => String(number).replace(/./g, sign => '⁻⁰¹²³⁴⁵⁶⁷⁸⁹'['-0123456789'.indexOf(sign)] ?? sign);
const powerOfTwo = exponent => `2${superscript(exponent)}`;
const raisedTwo = exponent => ['2', svg('tspan', {dy: -3, 'font-size': 9}, String(exponent).replace('-', '−'))];
const edgeText = edge => (edge > 512 ? powerOfTwo(Math.round(Math.log2(edge))) : String(edge));
const shortCount = count => count.toLocaleString('en', {notation: 'compact'});

// The record leaves out empty bins; here they keep their place, up to the limit's at least.
function histogramBins(sparse, limit) {
  const counts = new Map(sparse), edges = [0, 0.5];
  const highest = Math.max(1, limit ?? 0, ...sparse.map(([edge]) => edge ?? 0));
  while (edges.at(-1) < highest) edges.push(2 * edges.at(-1));
  const bins = edges.map((edge, i) => ({
    count: counts.get(edge) ?? 0, above: edges[i - 1] ?? -1, edge, name: edge ? `≤${edgeText(edge)}` : '0',
    words: edge ? `over ${edgeText(edges[i - 1])}, up to ${edgeText(edge)} ulp` : 'exact',
  }));
  if (counts.has(null))
    bins.push({count: counts.get(null), above: edges.at(-1), edge: Infinity, name: 'more', words: 'larger still'});
  return bins;
}

// Where the limit falls, in bins from the left.
function placeOfLimit(bins, limit) {
  const place = bins.findIndex(bin => limit <= bin.edge), {edge} = bins[place];
  return place + 1 - (edge > 0.5 ? Math.log2(edge / limit) : edge > 0 ? 1 - limit / edge : 0);
}

function histogramChart(sparse, limit) {
  const bins = histogramBins(sparse, limit), every = Math.ceil(bins.length / 10);
  const plot = plotFrame({
    id: 'histogram', title: 'Histogram of the errors', xTitle: 'error in ulps', yTitle: 'inputs',
    xScale: {share: place => place / bins.length, text: place => bins[place - 0.5].name,
             ticks: bins.map((_, i) => i + 0.5).filter((_, i) => i % every === 0)},
    yScale: {...logScale(0.4, 1.2 * Math.max(10, ...bins.map(bin => bin.count))), text: shortCount},
  });
  bins.forEach((bin, i) => bin.count > 0 && plot.add(
    svg('rect', {class: limit !== null && bin.above >= limit ? 'beyond' : 'within', x: plot.x(i + 0.08),
                 width: plot.x(0.84) - plot.left, y: plot.y(bin.count), height: plot.bottom - plot.y(bin.count)},
      svg('title', {}, `${counted(bin.count, 'input')}: ${bin.words}`)),
    bins.length <= 12 && svg('text', {class: 'label', x: plot.x(i + 0.5), y: plot.y(bin.count) - 3, 'text-anchor': 'middle'},
      shortCount(bin.count))));
  if (limit !== null) {
    const x = plot.x(placeOfLimit(bins, limit));
    plot.add(svg('line', {class: 'limit', x1: x, x2: x, y1: plot.top - 3, y2: plot.bottom}),
      svg('text', {class: 'label', x, y: plot.top - 6, 'text-anchor': 'middle'}, 'limit'));
  }
  return plot.picture;
}

// The steps of error for each sign of the input, or for both together if the record does not tell them apart.
// `signed_binades` is coarse, so the finer `binades` and the worst error cap it.
function binadeSides({binades, signed_binades: signed, max_ulp: most, test}) {
  const [fine, coarse] = [binades, signed].map(listOf), edges = distinct([...fine, ...coarse].map(([from]) => from)).sort((a, b) => a - b);
  const end = Math.max({f16: 16, f32: 128, f64: 1024}[typeOf(test)] ?? -Infinity, edges.at(-1) + 1);
  const valueAt = (entries, column, exponent) =>
    (entries.length ? entries.findLast(([from]) => from <= exponent)?.[column] ?? null : Infinity);
  const side = (name, column) => ({name, steps: edges.map((from, i) => {
    const bounds = [valueAt(fine, 1, from), valueAt(coarse, column, from)];
    return !bounds.includes(null) && {from, to: edges[i + 1] ?? end, ulps: Math.min(...bounds, most ?? Infinity)};
  }).filter(Boolean)});
  return (coarse.length ? [side('positive', 2), side('negative', 1)] : [side('any sign')]).filter(({steps}) => steps.length);
}

function binadeChart({name, steps}, xScale, high, limit) {
  const minus = name === 'negative' ? '−' : '';
  const plot = plotFrame({
    title: `Worst error against the first argument, ${name}`, height: 124, xTitle: `first argument, ${name}`, yTitle: 'ulps, at most',
    xScale: {...xScale, ticks: xScale.ticks.filter(Number.isInteger), text: tick => [minus, tick ? raisedTwo(tick) : '1']},
    yScale: high > 64 ? logScale(0.1, 2 * high) : linearScale(0, 1.05 * high, 3),
  });
  plot.picture.dataset.sign = name;
  plot.add(steps.map(({from, to, ulps}) => {
    const height = Math.max(1, plot.bottom - plot.y(ulps)), left = Math.max(plot.left, plot.x(from));
    return svg('rect', {class: limit !== null && ulps > limit ? 'beyond' : 'within', 'shape-rendering': 'crispEdges', style: 'stroke: none',
                        x: left, width: Math.max(1, Math.min(plot.right, plot.x(to)) - left), y: plot.bottom - height, height},
      svg('title', {}, `${minus}${powerOfTwo(from)} to ${minus}${powerOfTwo(to)}: at most ${shortNumber(ulps)} ulp`));
  }));
  if (limit !== null && limit <= high)
    plot.add(svg('line', {class: 'limit', x1: plot.left, x2: plot.right, y1: plot.y(limit), y2: plot.y(limit)}),
      svg('text', {class: 'label', x: plot.left + 2, y: plot.y(limit) - 4}, `limit ${shortNumber(limit)}`));
  return plot;
}

// One plot for each sign, on the same scales.
function binadeCharts(sides, limit) {
  const all = sides.flatMap(({steps}) => steps);
  return fill(zoomable(Math.min(...all.map(step => step.from)), Math.max(...all.map(step => step.to)), 4, (from, to) => {
    const inSight = step => step.to > from && step.from < to, worst = Math.max(0.5, ...all.filter(inSight).map(step => step.ulps));
    const high = limit !== null && limit <= 16 * worst ? Math.max(worst, limit) : worst;
    return sides.map(side => binadeChart({...side, steps: side.steps.filter(inSight)}, linearScale(from, to, 7), high, limit));
  }), {id: 'binades'}, []);
}
