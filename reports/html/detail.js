// The panel of one cell: its worst input, its plots, and the command that reruns it.

// A C hexadecimal float in decimal, or ''. In whole numbers, since `want` has more bits than a double.
function decimalOf(hex, digits) {
  const match = /^(-?)0x([0-9a-f]{1,40})(?:\.([0-9a-f]{0,80}))?p([+-]?\d{1,4})$/i.exec(hex);
  if (!match) return '';
  const [, sign, whole, fraction = '', power] = match;
  const mantissa = BigInt(`0x${whole}${fraction}`), shift = power - 4 * fraction.length;
  if (mantissa === 0n) return `${sign}0`;
  const exact = String(shift >= 0 ? mantissa << BigInt(shift) : mantissa * 5n ** BigInt(-shift));
  const rounded = String(BigInt(exact.padEnd(digits + 1, '0').slice(0, digits + 1)) + 5n).slice(0, -1);
  const exponent = exact.length - 1 + Math.min(shift, 0) + rounded.length - digits;
  const kept = rounded.replace(/0+$/, '');
  const withPoint = (text, at) => text.slice(0, at).padEnd(at, '0') + (text.length > at ? `.${text.slice(at)}` : '');
  if (exponent < -4 || exponent >= digits) return `${sign}${withPoint(kept, 1)}e${exponent}`;
  return sign + withPoint('0'.repeat(Math.max(0, -exponent)) + kept, Math.max(0, exponent) + 1);
}

function significantBits(hex) {
  const digits = /^-?0x([0-9a-f]+)\.?([0-9a-f]*)p/i.exec(hex);
  return digits ? BigInt(`0x${digits[1]}${digits[2]}`).toString(2).replace(/0+$/, '').length : 0;
}

// As many digits as tell the value from its neighbours, and no more than its bits vouch for.
function digitsFor(hex, isSingle, isWanted) {
  const bits = significantBits(hex);
  return bits > 53 ? 19 : !isSingle ? 17 : bits <= 24 ? 9 : isWanted ? 11 : 17;
}

const failsOtherwise = record => ['zero-sign', 'not-finite', 'edge-case', 'unwritten'].includes(record.failure_kind);

// The input on record is the one with the worst error, unless another fails or the limit varies with the input.
function exampleHeading(cell, record) {
  if (hasFailed(cell)) return failsOtherwise(record) || !isOverLimit(cell) || cell.limit === null ? 'A failing input' : 'The worst failing input';
  return record.limit && cell.used !== null && cell.limit === null ? 'The input nearest to its limit' : 'The input with that error';
}

function example(cell, record) {
  const {worst} = record, types = listOf(record.outputs).map(output => output?.type);
  if (!worst) return null;
  const isSingle = /\/f(16|32)$/.test(cell.test) || (types.length > 0 && !types.some(type => /double|f64/.test(type)));
  const row = (name, value) => value !== undefined &&
    [name, code(inWords(value)), code(decimalOf(value, digitsFor(value, isSingle, name === 'want')))];
  const rows = [...listOf(worst.args).map((value, i, all) => row(all.length > 1 ? `input ${i + 1}` : 'input', value)),
    row('got', worst.got), row('want', worst.want)];
  return html('div', {id: 'worst'}, html('h3', {}, exampleHeading(cell, record)), plainTable(null, rows.filter(Boolean)),
    worst.where && faint(`at ${inWords(worst.where)}`),
    !isSingle && cell.ulps > 0 && !cell.rounded && significantBits(worst.want) > 0 && significantBits(worst.want) <= 53 &&
      faint('“want” is rounded to a double. The error is measured from the exact result.'));
}

function worstError(cell, record) {
  const text = `${+cell.ulps.toPrecision(5)} ulp`, isSampled = listOf(record.worst?.args).length > 0;
  return [html('b', {id: 'error'}, text), cell.proven ? small('the maximum: every input was tried')
    : isSampled && small('a lower bound: not every input was tried'),
  failsOtherwise(record) && small('among finite results; the input below fails in another way')];
}

function measures(cell, record) {
  const limit = cell.rounded ? 'correctly rounded' : record.limit ?? (cell.limit !== null && `${shortNumber(cell.limit)} ulp`);
  const count = number => number.toLocaleString('en');
  const rows = [
    ['worst error', cell.ulps !== null && !(cell.word && cell.ulps === 0) && worstError(cell, record)],
    ['limit', limit ? inWords(limit) + (cell.used !== null && cell.used <= 1 && !cell.rounded ? `; ${shortNumber(100 * cell.used)}% used` : '')
                    : cell.verdict === 'measured' && 'none in the specification'],
    ['claimed', record.claimed !== undefined && inWords(record.claimed)],
    ['observed', record.observed !== undefined && inWords(record.observed)],
    ['causes', listOf(record.causes).join(', ')],
    ['conclusion', record.conclusion],
    ['inputs', record.inputs > 0 && [count(record.inputs), record.failures > 0 && `, of which ${count(record.failures)} fail`,
      record.judged < record.inputs && small(`${count(record.judged)} have a defined result, and only those count`)]],
    ['bits', cell.sameBits ? 'the same as with no flags' : cell.otherBits ? 'not the same as with no flags'
      : record.order_dependent && 'may depend on scheduling'],
    ['kernel time', record.kernel_ns > 0 && `${shortNumber(record.kernel_ns / 1e6)} ms`],
  ];
  return plainTable(null, rows.filter(([, value]) => value));
}

function plots(cell, record) {
  const sides = binadeSides(record);
  return [
    sides.length > 0 && [html('h3', {}, 'Error against the input'), binadeCharts(sides, cell.limit)],
    listOf(record.histogram).length > 0 && [html('h3', {}, 'How often each error occurs'), histogramChart(record.histogram, cell.limit)],
  ];
}

function blame(cell, record) {
  const list = (id, title, items) => items.length > 0 && [html('h3', {}, title), html('ul', {id}, items.map(item => html('li', {}, item)))];
  return [
    list('locations', 'Where in your source', listOf(record.locations).map(({file, line, what}) => [code(`${file}:${line}`), ` ${what}`])),
    list('cell-faults', cell.faults.length > 1 ? 'Faults' : 'Fault', cell.faults.map(({title, rule, cure}) =>
      [html('b', {}, title), faint(rule), cure && cure !== record.fix && html('p', {}, `Cure: ${cure}`)])),
    list('findings', 'Findings', listOf(record.findings)), record.fix && [html('h3', {}, 'What to do'), html('p', {}, inWords(record.fix))]];
}

function outputs(record) {
  return listOf(record.outputs).map((output, i) => [
    html('h3', {}, `Output ${i + 1}`),
    plainTable(null, Object.entries(output ?? {}).filter(([name, value]) => name !== 'histogram' && value !== null)
      .map(([name, value]) => [name.replaceAll('_', ' '), inWords(value)])),
    listOf(output?.histogram).length > 0 && histogramChart(output.histogram, output.limit_ulp ?? null)]);
}

function rerunBox(rerun) {
  const command = html('pre', {id: 'rerun'}, rerun.map((word, i) => [i > 0 && ' ', html('span', {}, word)]));
  const copy = html('button', {class: 'aside-action', async click() {
    getSelection().selectAllChildren(command);
    copy.textContent = await navigator.clipboard?.writeText(rerun.join(' ')).then(() => 'Copied', () => '') || 'Selected';
  }}, 'Copy');
  return [html('h3', {}, copy, 'Rerun it'), command];
}

// The widths, variants and runs that share the cell's entry in the heat map.
function siblings(cell) {
  const all = cells.filter(other => other.test === cell.test && other.device === cell.device && other.flags === cell.flags);
  const name = other => [runKey(other), other.variant, (other.width > 1 || !other.variant) && `×${other.width}`].filter(Boolean).join(' ');
  return all.length > 1 && html('div', {class: 'chips'}, all.map(other =>
    cellLink(other, [`${name(other)}: `, entryText(other, false)], {'aria-current': other === cell, class: hasFailed(other) ? 'bad' : undefined})));
}

function cellPanel(cell) {
  const {record, rerun} = detailsOf(cell);
  const verbatim = (id, title, text) => text && [html('h3', {}, title), html('pre', {id}, inWords(text))];
  return [html('h2', {}, cellName(cell)),
    faint(`${labelOf(cell.device)} · ${flagsText(cell)}`),
    siblings(cell),
    html('p', {id: 'verdict'}, html('span', {class: `badge entry ${shadeOf(cell)}`}, cell.verdict),
      cell.mark && html('span', {class: 'badge'}, cell.mark), cell.reason),
    record.note && faint(inWords(record.note)),
    verbatim('said', 'What the driver printed', record.driver_output), blame(cell, record),
    measures(cell, record), example(cell, record), outputs(record), plots(cell, record),
    verbatim('log', 'Build log', record.build_log), rerunBox(rerun),
    html('details', {}, html('summary', {}, 'The whole record'),
      html('pre', {}, Object.entries(record).map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join('\n')))];
}

function showCell(cell) {
  const panel = byId('detail');
  panel.hidden = !state.get('cell');
  setChildren(panel, html('button', {class: 'aside-action', 'aria-label': 'Close', click: () => go(NO_CELL)}, '×'),
    !cell ? !panel.hidden && html('p', {}, `This report lacks the cell of ${state.get('cell')} that the link names.`)
      : stillLoading() ? faint('Loading…') : cellPanel(cell));
}
