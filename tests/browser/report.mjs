// Tests the HTML report in Chromium, from files and with no network. `make test-browser` runs it.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';

import {Browser} from './chromium.mjs';
import {FAST, cell, gpu, largeFile, resultsFile} from './samples.mjs';

const directory = mkdtempSync(join(tmpdir(), 'clgauge-browser-'));
const tests = [];
const test = (name, body) => tests.push({name, body});
const ROWS = '#heat tbody th', HEAT = '#view=heat', TABS = ['summary', 'heat', 'speed', 'claims', 'devices'];

function clgauge(...words) {
  const {status, stderr} = spawnSync(process.env.CLGAUGE, words, {cwd: directory, encoding: 'utf8'});
  const undecided = status === 2 && stderr.includes('not everything could be compared'); // the report is written
  assert.ok(status === 0 || undecided || (status === 1 && words[0] === 'run'), `clgauge ${words[0]}: status ${status}: ${stderr}`);
}

// Writes the files, and returns the path of the report that these arguments make.
function report(files, words = Object.keys(files)) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  clgauge('report', ...words, '-o', 'report.html');
  return join(directory, 'report.html');
}

const sine = {
  max_ulp: 3.5, limit_ulp: 4, limit_used: 0.875, kernel_ns: 8e6,
  worst: {args: ['-0x1.8p+3'], got: '0x1.99999ap-4', want: '0x1.0000000000001p+0'},
  histogram: [[0, 10], [0.5, 900], [4, 90]], binades: [[-149, 0], [-3, 0.5], [3, 3.5], [4, null]],
};
const sample = {'a.json': resultsFile([gpu(0), gpu(1, {name: 'Bolt B2'})], [
  cell('math/sin/f32', sine),
  cell('math/sin/f32', {...sine, width: 4, max_ulp: 1, limit_used: 0.25}),
  cell('math/sin/f32', {...sine, flags: '-cl-mad-enable'}),
  cell('math/sin/f32', {flags: FAST, max_ulp: 90, limit_ulp: 8192, limit_used: 0.011, digest: 'f0', kernel_ns: 1e5}),
  ...[1, 4].map(width => cell('math/native_sin/f32', {width, verdict: 'measured', max_ulp: 700, kernel_ns: 2e6})),
  cell('math/sin/f32', {device: 1, max_ulp: 0.8, limit_ulp: 4, limit_used: 0.2}),
  cell('math/tan/f64', {verdict: 'skip', reason: 'the device has no f64'}),
  cell('math/tan/f64', {device: 1, verdict: 'fail', reason: 'over the limit', max_ulp: 9, limit_ulp: 5, limit_used: 1.8}),
  cell('probe/denormals/f32', {verdict: 'fail', reason: 'not kept', claimed: 'kept', observed: 'flushed', brief: 'flushed'}),
], {flag_sets: ['', '-cl-mad-enable', FAST]})};

const rowsOf = (page, table) => page.each(`${table} tbody tr`, '[...node.cells].map(cell => cell.textContent)');
const distinct = values => [...new Set(values)];
const focused = page => page.evaluate('document.activeElement.id || document.activeElement.textContent');
const zeroSign = {verdict: 'fail', failure_kind: 'zero-sign', failures: 1, max_ulp: 1, limit_ulp: 4, limit_used: 0.25,
  worst: {args: ['0x1p+0'], got: '-0x0p+0', want: '0x0p+0'}};

test('the summary ranks devices by their gravest faults, in the cells that all of them ran', async page => {
  await page.open(report({'a.json': resultsFile([gpu(0), gpu(1, {name: 'Bolt B2'})], [
    cell('math/exp/f32', {verdict: 'crash', reason: 'SIGSEGV'}), cell('math/sinpi/f32'), cell('math/fmod/f32'),
    cell('math/exp/f32', {device: 1}), ...['sinpi', 'fmod'].map(name => cell(`math/${name}/f32`, {...zeroSign, device: 1})),
    cell('math/log/f64', {device: 1, verdict: 'crash', reason: 'SIGSEGV'})])}));
  assert.match(await page.text('#answer, .best'), /^Bolt B2 fails least in the tests that all devices ran\n2 faults. .*sinpi/);
  assert.deepEqual(await rowsOf(page, '#ranking'), [['Bolt B2', '0 +1', '0', '0', '0', '2', '2 +1'], ['Acme G1', '1', '0', '0', '0', '0', '1']]);
  assert.deepEqual(await rowsOf(page, '#areas'), [['Bolt B2', '2 of 3', '1 of 1'], ['Acme G1', '1 of 3', 'not run']]);
  await page.search('sinpi');
  assert.match(await page.text('.fault h3'), /^sinpi .*sign[^\n]*$/);
  await page.click('.fault a', '1 cell of 1 test');
  assert.deepEqual(await page.each(ROWS), ['math/sinpi/f32']);
});

test('two runs of one device are one device, and a proven maximum is told from a lower bound', async page => {
  await page.open(report({
    'standard.json': resultsFile([gpu(0)], [cell('math/sin/f32', sine), cell('math/pow/f32', sine)], {depth: 'standard'}),
    'all.json': resultsFile([gpu(0)], [cell('math/sin/f32', {...sine, max_ulp: 3.75, all_inputs: true})], {depth: 'exhaustive'}),
  }), HEAT);
  assert.match(await page.text('#headline'), /^1 device/);
  assert.deepEqual(await page.each('#heat th[scope=colgroup] div, #heat .entry'), ['Acme G1', '3.50', '3.75max']);
  await page.click('#heat .entry', '3.75');
  assert.match(await page.text('#detail'), /3.75 ulpthe maximum/);
  await page.click('.chips a', 'standard');
  assert.match(await page.text('#detail'), /3.5 ulpa lower bound/);
});

test('a fault that two runs saw has the scope of the run that saw most of it', async page => {
  await page.open(report({
    'all.json': resultsFile([gpu(0)], [cell('math/sinpi/f32', zeroSign)], {depth: 'exhaustive'}),
    'standard.json': resultsFile([gpu(0)], ['f32', 'f64'].map(type => cell(`math/sinpi/${type}`, zeroSign)), {depth: 'standard'}),
  }));
  assert.match(await page.text('.fault dl'), /f32 and f64/);
});

test('errors are in ulps under every kind of limit', async page => {
  await page.open(report({'a.json': resultsFile([gpu(0)], [cell('math/sin/f32', sine),
    cell('math/sin/f32', {...sine, flags: FAST, digest: 'f0', max_ulp: 5000, limit_ulp: null, limit: '2^-11 absolute', limit_used: 0.002}),
    cell('math/tan/f32', {verdict: 'fail', failure_kind: 'over-limit', max_ulp: 5.0004, limit_ulp: 5, limit_used: 1.0001})])}), HEAT);
  assert.deepEqual(await page.each('#heat .entry'), ['✗ 5.0004', '3.50', '5000']);
  await page.click('#heat .entry', '5000');
  assert.deepEqual(await page.each('#error, #worst h3'), ['5000 ulp', 'The input nearest to its limit']);
});

test('the search takes whole words', async page => {
  await page.open(report({'a.json': resultsFile([gpu(0)], [
    ...['sin', 'asin', 'sinh', 'native_sin', 'sqrt'].map(name => cell(`math/${name}/f32`)),
    cell('math/exp/f32', {flags: '-cl-fp32-correctly-rounded-divide-sqrt', verdict: 'fail', reason: 'a missing NaN'})])}), HEAT);
  for (const [words, names] of [['sin', 'native_sin sin'], ['si', 'native_sin sin sinh'], ['*sin', 'asin native_sin sin'],
    ['sqrt', 'sqrt'], ['nan MISSING', 'exp'], ['(', '']]) {
    await page.search(words);
    assert.equal((await page.each(ROWS)).map(test => test.split('/')[1]).join(' '), names, words);
  }
});

test('plots tell the sign of the input, and zoom', async page => {
  const record = cell('math/sin/f32', {...sine, signed_binades: [[-149, 0, 0], [-3, 0.5, 0.5], [3, 4, 0.5], [4, null, null]]});
  await page.open(report({'a.json': resultsFile([gpu(0)], [record])}), HEAT);
  await page.click('#heat .entry');
  assert.deepEqual(await page.each('#binades rect:last-of-type'), ['2³ to 2⁴: at most 0.5 ulp', '−2³ to −2⁴: at most 3.5 ulp']);
  const width = async () => (await page.each('#binades rect:last-of-type', 'node.getBBox().width'))[0], whole = await width();
  await page.drag('#binades svg', 0.9, 0.99);
  const zoomed = await width();
  assert.ok(zoomed > 10 * whole, `${whole} to ${zoomed}`);
  await page.click('[aria-label="Zoom out"]');
  assert.ok(Math.abs(await width() / zoomed - 0.5) < 0.01);
  await page.click('[aria-label="Show all"]');
  assert.equal(await width(), whole);
});

test('a double has the digits that its bits vouch for', async page => {
  const worst = {args: ['0x1p+0'], got: '0x1.5bf0a8b14576ap+1', want: '0x1.5bf0a8b145769p+1'};
  await page.open(report({'a.json': resultsFile([gpu(0)], [cell('math/exp/f64', {max_ulp: 0.67, worst})])}), HEAT);
  await page.click('#heat .entry');
  assert.deepEqual((await page.each('#worst td:last-child')).slice(1), ['2.7182818284590455', '2.7182818284590451']); // printf's %.17g
});

test('Back retraces each step, and a link holds in a report of other results', async page => {
  await page.open(report(sample));
  await page.click('#tabs [data-view=heat]');
  await page.choose('device', 'Bolt B2');
  await page.click('#heat .entry', '0.80');
  const address = await page.evaluate('location.hash'), shows = () => page.each('#heat .entry, #detail:not([hidden]) #error');
  await page.back();
  assert.deepEqual(await shows(), ['✗ 9.00', '0.80']);
  await page.back();
  assert.deepEqual([(await page.each(ROWS)).length, await page.evaluate('byId("device").value')], [4, '']);
  await page.back();
  assert.equal((await page.each('#answer')).length, 1);
  await page.open(report({'b.json': resultsFile([gpu(0, {name: 'Bolt B2', driver: '2.0'}), gpu(1)], [
    cell('math/sin/f32', {max_ulp: 0.75}), cell('math/sin/f32', {device: 1, max_ulp: 2})])}), address);
  assert.deepEqual(await shows(), ['0.75', '0.75 ulp']);
  await page.open(report({'b.json': resultsFile([gpu(0)], [cell('math/sin/f32')])}), address);
  assert.match(await page.text('#detail'), /lacks the cell of math\/sin\/f32/);
});

test('the keyboard keeps its place', async page => {
  await page.open(report(sample), HEAT);
  await page.click('#heat .entry', '3.50');
  await page.press('Enter');
  for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await page.press(key);
  assert.deepEqual([await focused(page), await page.text('#error')], ['×4: 1.00', '1 ulp']);
  await page.press('Escape');
  assert.equal(await focused(page), 'heat');
  await page.press('ArrowUp');
  assert.equal(await page.text('#detail h2'), 'math/native_sin/f32');
  await page.click('#tabs [data-view=speed]');
  await page.click('.page td a', '700 ulp');
  assert.equal(await focused(page), 'detail');
  await page.press('Escape');
  assert.equal(await focused(page), '700 ulp');
});

test('every view fits a narrow window', async page => {
  await page.resize(360, 640);
  await page.open(report(sample));
  for (const tab of TABS) {
    await page.click(`#tabs [data-view=${tab}]`);
    assert.deepEqual(distinct(await page.each('html, .page', 'node.scrollWidth <= 360')), [true], tab);
    if (tab === 'heat') assert.ok((await page.each('#heat', 'node.clientHeight'))[0] > 400);
  }
  await page.click('#tabs [data-view=heat]');
  await page.click('#heat .entry', '3.50');
  assert.deepEqual(await page.each('#detail', '[node.offsetWidth, node.scrollWidth <= 360]'), [[360, true]]);
  await page.click('[aria-label=Close]');
  await page.click('.unfold');
  assert.deepEqual(await page.each('#family', 'node.offsetWidth > 0'), [true]);
});

test("a driver without devices is a note, and a user's lines are shown", async page => {
  const file = JSON.parse(resultsFile([gpu(0)], [cell('case/blur', {verdict: 'fail', source: 'my.cl', causes: ['data-race'],
    locations: [{file: 'my.cl', line: 12, what: 'written by two work-items'}]})]));
  await page.open(report({'a.json': JSON.stringify({...file, driver_errors: [{driver: 'x.icd', library: 'x.so', error: 'No device'}]})}));
  assert.doesNotMatch(await page.text('#alerts, #view'), /No device/);
  await page.click('.fault code a');
  assert.equal(await page.text('#locations'), 'my.cl:12 written by two work-items');
  await page.click('.page a', '1 note');
  assert.match(await page.text('#notes'), /x.icd.*No device/);
});

test('the heat map says everything without colour', async page => {
  await page.open(report(sample), HEAT);
  assert.deepEqual(await page.each('#heat tbody tr', '[...node.cells].map(cell => cell.textContent)'), [
    ['math/tan/f64', '5', '–', '', '', '✗ 9.00'],
    ['probe/denormals/f32', '', '✗ flushed', '', '', ''],
    ['math/native_sin/f32', '', '~700', '', '', ''],
    ['math/sin/f32', '4', '3.50', '=', '90', '0.80']]);
  const last = '#heat tbody tr:last-child .entry';
  assert.deepEqual(await page.each(last, 'node.style.getPropertyValue("--used").trim()'), ['88%', '88%', '1%', '20%']);
  const [most, same, , least] = await page.each(last, 'getComputedStyle(node).backgroundColor');
  assert.equal(most, same);
  assert.notEqual(most, least);
});

test('what fails on most devices comes first, and a fault that is no error in ulps is named', async page => {
  const failure = (test, device, reason) => cell(test, {device, verdict: 'fail', reason, max_ulp: 1, limit_ulp: 4, limit_used: 0.25});
  await page.open(report({'a.json': resultsFile([gpu(0), gpu(1, {name: 'Bolt B2'})], [
    ...[0, 1].flatMap(device => [failure('convert/int/f32', device, '3 gave a wrong value'), failure('math/sinpi/f32', device, '3 gave the wrong sign of zero')]),
    failure('math/cosh/f32', 0, '2 gave a wrong or missing NaN or infinity'), cell('math/acos/f32')])}), HEAT);
  assert.deepEqual(await page.each(ROWS), ['math/sinpi/f32', 'math/cosh/f32', 'convert/int/f32', 'math/acos/f32']);
  assert.deepEqual((await page.each('#heat .entry')).slice(0, 4), ['✗ zero sign', '✗ zero sign', '✗ wrong', '✗ wrong']);
  await page.click('#legend summary');
  assert.match(await page.text('#legend'), /✗ zero signFails: .*sign/);
});

test('filters and search narrow the rows, and a link keeps them', async page => {
  const path = report(sample);
  await page.open(path, HEAT);
  await page.search('MATH/*sin');
  assert.deepEqual(await page.each(ROWS), ['math/native_sin/f32', 'math/sin/f32']);
  await page.choose('device', 'Bolt B2');
  assert.deepEqual(await page.each('#heat .entry'), ['0.80']);
  await page.open(path, await page.evaluate('location.hash'));
  assert.deepEqual(await page.each('#heat .entry'), ['0.80']);
  await page.search('no such thing');
  assert.equal(await page.text('#heat'), 'No test matches.');
  for (const [id, choice, rows] of [
    ['show', 'Failures', ['math/tan/f64', 'probe/denormals/f32']], ['show', 'Flags change bits', ['math/sin/f32']],
    ['show', 'Devices differ', ['math/sin/f32']], ['family', 'probe', ['probe/denormals/f32']],
    ['type', 'f64', ['math/tan/f64']], ['flags', FAST, ['math/sin/f32']], ['width', 'width 4', ['math/native_sin/f32', 'math/sin/f32']]]) {
    await page.open(path, HEAT);
    await page.choose(id, choice);
    assert.deepEqual(await page.each(ROWS), rows, choice);
  }
});

test('a click shows the worst input, both plots and the command', async page => {
  await page.open(report(sample), HEAT);
  await page.click('#heat .entry', '3.50');
  // 0.1f is 0.100000001490116...; 1 + 2^-52 rounds to 1 in eleven digits.
  assert.deepEqual(await page.each('#worst td'), ['-0x1.8p+3', '-12', '0x1.99999ap-4', '0.100000001', '0x1.0000000000001p+0', '1']);
  assert.deepEqual(await page.each('#histogram rect'),
    ['10 inputs: exact', '900 inputs: over 0, up to 0.5 ulp', '90 inputs: over 2, up to 4 ulp']);
  assert.deepEqual(await page.each('#binades rect'), 
    ['2⁻¹⁴⁹ to 2⁻³: at most 0 ulp', '2⁻³ to 2³: at most 0.5 ulp', '2³ to 2⁴: at most 3.5 ulp']);
  const [flat, low, high] = await page.each('#binades rect', 'node.getBBox().height');
  assert.ok(flat < low && Math.abs(high / low - 7) < 0.01, `heights ${flat}, ${low}, ${high}`);
  assert.equal(await page.text('#rerun'), "clgauge run math/sin/f32 --device 'Acme G1' --flags=none --widths 1");
  await page.press('ArrowRight');
  assert.match(await page.text('#rerun'), /--flags=-cl-mad-enable --widths 1$/);
  await page.press('ArrowLeft');
  await page.click('.chips a', '×4');
  assert.match(await page.text('#rerun'), /--flags=none --widths 4$/);
  await page.press('Escape');
  assert.deepEqual(await page.each('#detail', 'node.hidden'), [true]);
});

test('hexadecimal floats read in decimal as printf gives them', async page => {
  await page.open(report(sample));
  for (const [hex, digits, decimal] of [
    ['0x1p-149', 9, '1.40129846e-45'], ['0x1.fffffep+127', 9, '3.40282347e38'], ['-0x0p+0', 9, '-0'],
    ['0x1.999999999999ap-4', 17, '0.10000000000000001'], ['0x0.0000000000001p-1022', 17, '4.9406564584124654e-324'],
    ['0x1.fffffffffffffp-1', 9, '1'], ['0x1p+10', 9, '1024'], ['0x1.9p+6', 9, '100'], ['0x1p-10', 9, '0.0009765625'], ['inf', 9, '']])
    assert.equal(await page.evaluate(`decimalOf('${hex}', ${digits})`), decimal);
});

test('speed stands beside accuracy, where the kernel ran long enough', async page => {
  await page.open(report(sample));
  await page.click('#tabs a', 'speed');
  assert.deepEqual(await page.each('.page tbody tr', '[...node.cells].map(cell => cell.textContent)'), [
    ['math/native_sin/f32', 'in place of math/sin/f32', '4×', '700 ulp', '3.50 ulp (limit 4)'],
    ['math/sin/f32', FAST, 'not timed', '90 ulp (limit 8192)', '3.50 ulp (limit 4)']]);
  await page.click('#trades .point');
  assert.equal(await page.text('#detail h2'), 'math/native_sin/f32');
});

test('observed stands against claimed', async page => {
  await page.open(report(sample), '#view=claims');
  assert.deepEqual(await page.each('.page td'), ['✗ flushedclaimed: kept', '', 'yes', 'yes', ...Array(8).fill('no')]);
});

test('a fleet folds the devices that agree and names the odd one out', async page => {
  await page.open(report(Object.fromEntries([1, 2, 3, 4].map(n => [`n${n}.json`,
    resultsFile([gpu(0)], [cell('math/sin/f32', {digest: n === 3 ? 'bad' : 'd1'})], {host: `node${n}`})]))), HEAT);
  assert.deepEqual(await page.each('#heat th[scope=colgroup]'),
    ['Acme G1, node1no fault · 3 alike', 'Acme G1, node3odd one out · no fault']);
  await page.click('#alerts a');
  assert.match(await page.text('.page'), /3 agree, 1 does not.*Odd one out: node3 device 0.*math\/sin\/f32/);
});

test('a diff lists each change, and opens both sides of it', async page => {
  await page.open(report({
    'old.json': resultsFile([gpu(0)], [cell('math/sin/f32', sine), cell('math/cos/f32', {verdict: 'crash', reason: 'SIGSEGV'}),
      cell('math/exp/f32', {flags: FAST})]),
    'new.json': resultsFile([gpu(0, {driver: '2.0'})], [cell('math/cos/f32'),
      cell('math/sin/f32', {...sine, verdict: 'fail', reason: 'over the limit', max_ulp: 6, failures: 2, digest: 'd2'})]),
  }, ['new.json', '--against', 'old.json']));
  assert.match(await page.text('.page h2'), /^Worse: 1 new fault, 1 change for the worse, 1 fixed fault/);
  assert.match(await page.text('.page h3, .changed-faults'), /^New faults\n.*sin.*\nFixed faults\n.*cos/);
  assert.deepEqual(await page.each('.page tbody tr', '[...node.cells].slice(0, 3).map(cell => cell.textContent)'), [
    ['✗ math/sin/f32no flags', 'pass, 3.5 ulp', 'fail, 6 ulp'], [`✗ math/exp/f32${FAST}`, 'pass', ''],
    ['math/cos/f32no flags', 'crash', 'pass']]);
  await page.click('.page td a', 'crash');
  assert.match(await page.text('#detail'), /in old.json.*SIGSEGV/);
  await page.choose('only', 'Only what is worse');
  assert.doesNotMatch(await page.text('.page'), /math\/cos/);
});

test('text from drivers and users stays text', async page => {
  const text = '</script><!--<script>window.ran=1</script><img src=x onerror="window.ran=1">\',"&amp;\u2028';
  const record = cell(`probe/${text}`, {variant: text, flags: `-D${text}`, verdict: 'build-error', reason: text, build_log: `a\n${text}`,
    source: text, note: text, claimed: text, observed: text, worst: {args: [text], got: text, where: text}, outputs: [{name: text}],
    driver_output: text, locations: [{file: text, line: 1, what: text}]});
  const file = resultsFile([gpu(0, {name: text, driver: text, platform: text})], [record], {host: text, complete: false});
  await page.open(report({'<b>.json': file, 'old.json': resultsFile([gpu(0, {name: text})], [])}, ['<b>.json', '--against', 'old.json']));
  for (const tab of ['changes', ...TABS]) {
    await page.click(`#tabs [data-view=${tab}]`);
    if (tab === 'heat') await page.click('#heat .entry');
    if (tab === 'heat') assert.equal(await page.text('#log'), `a\n${text}`);
    if (tab !== 'speed') assert.ok((await page.text('#view')).includes(text), tab);
    assert.deepEqual(await page.evaluate('[window.ran ?? 0, document.images.length]'), [0, 0]);
  }
  assert.match(await page.text('#alerts'), /<b>\.json: the run is incomplete/);
});

test('records with nothing but a key and a verdict, and files with none, still show', async page => {
  for (const records of [[{test: 'math/sin/f32', variant: '', device: 0, flags: '', width: 1, verdict: 'fail'}], []]) {
    await page.open(report({'a.json': resultsFile([{id: 0, name: 'X'}], records)}), HEAT);
    if (records.length) await page.click('#heat .entry', '✗');
    assert.equal(await page.text('#verdict'), records.length ? 'fail' : '');
    for (const tab of TABS) await page.click(`#tabs [data-view=${tab}]`);
  }
});

test('with 50,000 cells only the rows in sight are drawn', async page => {
  const path = report({'large.json': largeFile(50000)}), before = await page.processorSeconds();
  const milliseconds = await page.open(path), seconds = await page.processorSeconds() - before;
  console.log(`     50,000 cells opened in ${Math.round(milliseconds)} ms, and ${seconds.toFixed(2)} CPU seconds of all of Chromium`);
  assert.match(await page.text('#headline'), /50,000 cells/);
  await page.click('#tabs [data-view=heat]');
  assert.ok((await page.each(ROWS)).length < 100);
  assert.deepEqual((await page.each('#heat th[scope=col]')).slice(0, 4), ['none', 'fast', 'others', 'none']);
  await page.choose('flags', 'All flags, a column each');
  await page.evaluate('document.getElementById("heat").scrollTop = 1e9');
  await page.settle();
  await page.click('#heat tbody tr:last-child td:last-child');
  assert.match(await page.text('#rerun'), /^clgauge run math\/f999\/f32 --device 'Acme G4' --flags=-cl-fast-relaxed-math/);
});

test('a real run has every part', async page => {
  clgauge('run', 'math/log/f32', 'probe/contraction/f32', '--flags=none', '--widths', '1', '--device', 'Portable', '-o', 'real.json');
  await page.open(report({}, ['real.json']), `${HEAT}&search=log`);
  await page.click('#heat .entry');
  for (const part of ['#worst td', '#histogram rect', '[data-sign=positive] rect', '[data-sign=negative] rect', '#rerun']) assert.ok((await page.each(part)).length, part);
  // The logarithm of a negative number is NaN, which has no error.
  const errs = async sign => (await page.each(`[data-sign=${sign}] rect`)).some(text => !text.endsWith(' 0 ulp'));
  assert.deepEqual([await errs('positive'), await errs('negative')], [true, false]);
  await page.click('#tabs [data-view=claims]');
  assert.match(await page.text('.page'), /probe\/contraction\/f32.*fused/);
});

setTimeout(() => { throw new Error('The browser tests hang.'); }, 600e3).unref();
const page = await Browser.start(join(directory, 'profile'));
for (const {name, body} of tests.filter(({name}) => name.includes(process.argv[2] ?? ''))) {
  try {
    page.problems = [];
    await page.resize(1400, 860);
    await body(page);
    assert.deepEqual(page.problems, []);
    console.log(`ok   ${name}`);
  } catch (error) {
    console.log(`FAIL ${name}\n${error.stack}\n${page.problems.join('\n')}`);
    process.exitCode = 1;
  }
}
await page.close();
rmSync(directory, {recursive: true, force: true, maxRetries: 5});
