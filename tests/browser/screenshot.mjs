// The picture in docs/: node screenshot.mjs REPORT.html EXAMPLE PICTURE.png
// It shows the summary, with the first fault's example that holds the text EXAMPLE open.
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';

import {Browser} from './chromium.mjs';

const [report, example, picture] = process.argv.slice(2);
const profile = mkdtempSync(join(tmpdir(), 'clgauge-screenshot-'));
const page = await Browser.start(profile);
await page.resize(1500, 860);
await page.open(report);
await page.click('.fault code a', example);
await page.evaluate('document.activeElement.blur(); document.querySelector(".page").scrollTop = 0');
await page.settle();
writeFileSync(picture, await page.screenshot());
await page.close();
rmSync(profile, {recursive: true, force: true, maxRetries: 5});
