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

function worstCase({test, worst}) {
  if (!worst) return null;
  const digits = /\/f(16|32)$/.test(test) ? 9 : 17;
  const row = (name, value, more = 0) => value !== undefined &&
    [name, ...[inWords(value), decimalOf(value, digits + more)].map(text => html('code', {}, text))];
  const rows = [...listOf(worst.args).map((value, i, all) => row(all.length > 1 ? `input ${i + 1}` : 'input', value)),
    row('got', worst.got), row('want', worst.want, 2)];
  return html('div', {id: 'worst'}, html('h3', {}, 'Worst case'), plainTable(null, rows.filter(Boolean)),
    worst.where && faint(`at ${inWords(worst.where)}`));
}

function measures(cell, record) {
  const limit = record.correctly_rounded ? 'correctly rounded' : record.limit ?? (cell.limit && `${cell.limit} ulp`);
  const rows = [
    ['worst error', cell.ulps !== null && `${+cell.ulps.toPrecision(5)} ulp`],
    ['limit', limit ? inWords(limit) + (cell.used !== null && !record.correctly_rounded ? `, ${shortNumber(100 * cell.used)}% used` : '')
                    : cell.verdict === 'measured' && 'none in the specification'],
    ['claimed', record.claimed !== undefined && inWords(record.claimed)],
    ['observed', record.observed !== undefined && inWords(record.observed)],
    ['causes', listOf(record.causes).join(', ')],
    ['inputs', record.inputs > 0 && record.inputs.toLocaleString('en') +
      (record.failures > 0 ? `, of which ${record.failures.toLocaleString('en')} fail` : '')],
    ['bits', cell.sameBits ? 'the same as with no flags' : cell.otherBits ? 'not the same as with no flags'
      : record.order_dependent && 'may depend on scheduling'],
    ['kernel time', record.kernel_ns > 0 && `${shortNumber(record.kernel_ns / 1e6)} ms`],
  ];
  return plainTable(null, rows.filter(([, value]) => value));
}

function plots(record) {
  const limit = record.limit_ulp ?? null;
  const steps = listOf(record.binades).length ? binadeSteps(record.binades, record.test) : [];
  return [
    listOf(record.histogram).length > 0 && [html('h3', {}, 'Errors'), histogramChart(record.histogram, limit)],
    steps.length > 0 && [html('h3', {}, 'Error against input magnitude'), binadeChart(steps, limit)],
  ];
}

function outputs(record) {
  return listOf(record.outputs).map((output, i) => [
    html('h3', {}, `Output ${i + 1}`),
    plainTable(null, Object.entries(output ?? {}).filter(([name, value]) => name !== 'histogram' && value !== null)
      .map(([name, value]) => [name.replaceAll('_', ' '), inWords(value)])),
    listOf(output?.histogram).length > 0 && histogramChart(output.histogram, output.limit_ulp ?? null)]);
}

function rerunBox(cell, rerun) {
  const command = html('pre', {id: 'rerun'}, rerun.map((word, i) => [i > 0 && ' ', html('span', {}, word)]));
  const {host} = report.sources[devices[cell.device].source].run;
  const copy = html('button', {class: 'aside-action', async click() {
    getSelection().selectAllChildren(command);
    copy.textContent = await navigator.clipboard?.writeText(rerun.join(' ')).then(() => 'Copied', () => '') || 'Selected';
  }}, 'Copy');
  return [html('h3', {}, copy, host ? `Rerun it on ${inWords(host)}` : 'Rerun it'), command];
}

// The widths and variants that share the cell's entry in the heat map.
function siblings(cell) {
  const all = cells.filter(other => other.test === cell.test && other.device === cell.device && other.flags === cell.flags);
  const name = other => [other.variant, (other.width > 1 || !other.variant) && `×${other.width}`].filter(Boolean).join(' ');
  return all.length > 1 && html('div', {class: 'chips'}, all.map(other =>
    html('button', {'aria-pressed': other === cell, class: hasFailed(other) ? 'bad' : undefined, click: () => showCell(other)},
      `${name(other)}: ${entryText(other, false)}`)));
}

function showCell(cell) {
  state.set('cell', cell ? cell.id : '');
  const panel = byId('detail');
  panel.hidden = !cell;
  document.dispatchEvent(new Event('chosen'));
  if (!cell) return;
  if (stillLoading()) {
    setChildren(panel, faint('Loading…'));
    return;
  }
  const {record, rerun} = detailsOf(cell);
  setChildren(panel,
    html('button', {class: 'aside-action', 'aria-label': 'Close', click: () => showCell(null)}, '×'),
    html('h2', {}, cellName(cell)),
    faint(`${devices[cell.device].label} · ${flagsText(cell)}`),
    siblings(cell),
    html('p', {id: 'verdict'}, html('span', {class: `badge entry ${shadeOf(cell)}`}, cell.verdict),
      cell.mark && html('span', {class: 'badge'}, cell.mark), cell.reason),
    record.note && faint(inWords(record.note)),
    measures(cell, record), worstCase(record), outputs(record), plots(record),
    record.build_log && [html('h3', {}, 'Build log'), html('pre', {id: 'log'}, inWords(record.build_log))],
    rerunBox(cell, rerun),
    html('details', {}, html('summary', {}, 'The whole record'),
      html('pre', {}, Object.entries(record).map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join('\n'))));
}

const cellLink = (cell, text) => link(text, () => showCell(cell));
