// The picture in docs/: node screenshot.mjs REPORT.html SEARCH TEST PICTURE.png
// It shows the rows that match SEARCH, with the first cell of TEST open.
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';

import {Browser} from './chromium.mjs';

const [report, search, test, picture] = process.argv.slice(2);
const profile = mkdtempSync(join(tmpdir(), 'clgauge-screenshot-'));
const page = await Browser.start(profile);
await page.resize(1500, 860);
await page.open(report, `#${new URLSearchParams({search, order: 'name'})}`);
await page.evaluate(`showCell(cells.find(cell => cell.test === ${JSON.stringify(test)}))`);
await page.settle();
writeFileSync(picture, await page.screenshot());
await page.close();
rmSync(profile, {recursive: true, force: true, maxRetries: 5});
