// Made-up results files. As a program, it writes a large one for measuring: node samples.mjs CELLS > FILE
import {pathToFileURL} from 'node:url';

export const FAST = '-cl-fast-relaxed-math';

export const gpu = (id, fields = {}) =>
  ({id, platform: 'Acme OpenCL', name: 'Acme G1', driver: '1.0', type: 'gpu', claims: {f32: {denormals: true}}, ...fields});

export const cell = (test, fields = {}) => ({
  test, variant: '', device: 0, flags: '', width: 1, verdict: 'pass', inputs: 1000, failures: 0,
  stimulus: '00000000000000aa', digest: '00000000000000d1', ...fields,
});

export function resultsFile(devices, records, run = {}) {
  const head = {format: 1, run: {version: '0.1.0', seed: 1, depth: 'quick', host: 'node1', complete: true, ...run}, devices, driver_errors: []};
  return `${JSON.stringify(head).slice(0, -1)},\n"results": [\n${records.map(record => JSON.stringify(record)).join(',\n')}\n]}\n`;
}

// Five devices, five flag sets and two widths. No two cells have the same numbers, which is the hardest case.
export function largeFile(count) {
  const flagSets = ['', '-cl-mad-enable', '-cl-opt-disable', '-cl-fp32-correctly-rounded-divide-sqrt', FAST];
  let seed = 1;
  const random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
  const hex = digits => Math.floor(random() * 16 ** digits).toString(16).padStart(digits, '0');
  const records = Array.from({length: count}, (_, i) => {
    const ulps = +(4 * random()).toFixed(4);
    return cell(`math/f${Math.floor(i / 50)}/f32`, {
      device: Math.floor(i / 10) % 5, flags: flagSets[i % 5], width: i % 10 < 5 ? 1 : 4, digest: hex(8) + hex(8),
      max_ulp: ulps, limit_ulp: 4, limit_used: ulps / 4, kernel_ns: Math.floor(1e6 + 1e6 * random()),
      worst: {args: [`0x1.${hex(5)}p+3`], got: `0x1.${hex(5)}p-1`, want: `0x1.${hex(7)}p-1`},
      histogram: [0, 0.5, 1, 2, 4].map(edge => [edge, Math.floor(1e5 * random())]),
      binades: Array.from({length: 30}, (_, step) => [4 * step - 60, +(ulps * random()).toFixed(2)]),
    });
  });
  return resultsFile([0, 1, 2, 3, 4].map(id => gpu(id, {name: `Acme G${id}`})), records, {flag_sets: flagSets});
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) process.stdout.write(largeFile(+process.argv[2]));
