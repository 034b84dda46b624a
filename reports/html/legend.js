// What the entries of the heat map mean.

function heatLegend() {
  const sample = (shade, text, used = 0) => html('span', {class: `entry ${shade}`, style: `--used: ${used}%`}, text);
  const rows = [
    [sample('used2', '1.83', 46), 'The worst error that was found among sampled inputs. The true maximum may be larger.'],
    [sample('used2', ['1.83', html('sup', {}, 'max')], 46), 'Every input was tried, so this is the maximum.'],
    [sample('used4', '3.90', 98), 'The darker the shade and the longer the bar, the nearer the error is to its limit.'],
    [sample('exact', '0.50'), 'Exact, or correctly rounded: no result could be better.'],
    [sample('measured', '~700'), 'The specification sets no limit, so the error is only measured.'],
    [sample('exact', '='), 'The same bits as with no flags. They may pass here and fail there, as fast math allows more.'],
    [sample('skipped', '–'), 'Skipped: the device lacks what the test needs. An empty entry was not run.'],
    [sample('failed', '✗ 9.00'), 'Fails: the error is over the limit.'],
    ...Object.entries({wrong: 'a result is not the one that is required', ...report.failureWords}).map(([word, meaning]) => [sample('failed', `✗ ${word}`), `Fails: ${meaning}.`]),
    [sample('failed', '✗ crash'), 'Fails: the driver crashed. Likewise it did not build the kernel, hung, or gave an error.'],
    cells.some(cell => cell.mark) && [sample('failed', '✗ ↑'), 'New or worse against the baseline. A pale failure was known.'],
    ['limit', 'What the specification allows with no flags, in ulps. “round” asks for correct rounding. Flags may change the limit.'],
    ['others', 'The worst under all other flag sets. The filter of flags shows each.'],
    ['fast math', 'Only inputs with a defined result count, such as −π to π for sin. So the error can be less than with no flags.'],
    ...flagSets.filter(({flags, label}) => flags && label !== flags && !flags.includes(' ')).map(({flags, label}) => [label, code(flags)]),
  ];
  return html('details', {id: 'legend'},
    html('summary', {}, 'Numbers are worst errors in ulps: 1 ulp is the step from one float to the next. ✗ fails. ', html('u', {}, 'Legend')),
    html('dl', {}, rows.filter(Boolean).map(([mark, meaning]) => html('div', {}, html('dt', {}, mark), html('dd', {}, meaning)))));
}
