// Drives a headless Chromium over the DevTools protocol, through a pipe: no port and no npm package.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';

function findChromium() {
  const places = ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap(name => process.env.PATH.split(':').map(directory => join(directory, name)));
  const found = process.env.CHROMIUM || places.find(existsSync);
  if (!found) throw new Error('There is no chromium on PATH. Install it, or set CHROMIUM to the browser.');
  return found;
}

export class Browser {
  #waiting = new Map();
  #listeners = new Map();
  #sent = 0;
  problems = []; // exceptions, console errors, and requests for anything but the page

  static async start(profile) {
    const browser = new Browser(profile);
    const {targetId} = await browser.send('Target.createTarget', {url: 'about:blank'});
    browser.sessionId = (await browser.send('Target.attachToTarget', {targetId, flatten: true})).sessionId;
    for (const domain of ['Page', 'Runtime', 'Log', 'Network']) await browser.send(`${domain}.enable`);
    await browser.resize(1400, 860);
    return browser;
  }

  constructor(profile) {
    this.process = spawn(findChromium(), [
      '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
      '--disable-component-update', '--disable-sync', '--disable-dev-shm-usage', '--remote-debugging-pipe',
      '--host-resolver-rules=MAP * ~NOTFOUND', `--user-data-dir=${profile}`,
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), // as root it does not start otherwise
    ], {stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe']});
    let pending = '', log = '';
    this.process.stderr.on('data', text => { log = (log + text).slice(-2000); });
    this.process.stdio[3].on('error', () => {}); // 'exit' says why
    this.process.stdio[4].setEncoding('utf8').on('data', text => {
      const messages = (pending + text).split('\0');
      pending = messages.pop();
      for (const message of messages) this.#receive(JSON.parse(message));
    });
    this.exited = once(this.process, 'exit').then(() => {
      for (const {reject} of this.#waiting.values()) reject(new Error(`Chromium ended:\n${log}`));
    });
  }

  #receive({id, result, error, method, params}) {
    const call = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (call) return error ? call.reject(new Error(error.message)) : call.resolve(result);
    if (method === 'Runtime.exceptionThrown') this.problems.push(params.exceptionDetails.exception?.description);
    if (method === 'Log.entryAdded' && params.entry.level === 'error') this.problems.push(params.entry.text);
    if (method === 'Network.requestWillBeSent' && params.type !== 'Document' && !params.request.url.startsWith('data:'))
      this.problems.push(`a request for ${params.request.url}`);
    this.#listeners.get(method)?.();
  }

  send(method, params = {}, to = {sessionId: this.sessionId}) {
    const id = ++this.#sent;
    this.process.stdio[3].write(`${JSON.stringify({id, method, params, ...to})}\0`);
    return new Promise((resolve, reject) => this.#waiting.set(id, {resolve, reject}));
  }

  resize(width, height) {
    return this.send('Emulation.setDeviceMetricsOverride', {width, height, deviceScaleFactor: 1, mobile: false});
  }

  // Resolves to the milliseconds from the start of loading until the finished page is on screen.
  async open(path, hash = '') {
    for (const url of ['about:blank', pathToFileURL(path).href + hash]) {
      const loaded = new Promise(resolve => this.#listeners.set('Page.loadEventFired', resolve));
      await this.send('Page.navigate', {url});
      await loaded;
    }
    return this.settle();
  }

  async processorSeconds() {
    const {processInfo} = await this.send('SystemInfo.getProcessInfo', {}, {});
    return processInfo.reduce((sum, {cpuTime}) => sum + cpuTime, 0);
  }

  settle() {
    return this.evaluate('new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))');
  }

  async evaluate(expression) {
    const {result, exceptionDetails} = await this.send('Runtime.evaluate', {expression, awaitPromise: true, returnByValue: true});
    if (exceptionDetails) throw new Error(`${expression}: ${exceptionDetails.exception?.description}`);
    return result.value;
  }

  // `expression` of each element, `node`, that matches.
  each(selector, expression = 'node.textContent') {
    return this.evaluate(`[...document.querySelectorAll(${JSON.stringify(selector)})].map(node => ${expression})`);
  }

  async text(selector) {
    return (await this.each(selector)).join('\n');
  }

  // With the mouse, on the first element that matches and has this text in it.
  async click(selector, text = '') {
    const {x, y} = await this.evaluate(`{
      const node = [...document.querySelectorAll(${JSON.stringify(selector)})]
        .find(node => node.textContent.includes(${JSON.stringify(text)}));
      node.scrollIntoView({block: 'nearest', inline: 'nearest'});
      const box = node.getBoundingClientRect();
      ({x: box.x + box.width / 2, y: box.y + box.height / 2}) }`);
    for (const type of ['mousePressed', 'mouseReleased'])
      await this.send('Input.dispatchMouseEvent', {type, x, y, button: 'left', clickCount: 1});
    await this.settle();
  }

  // Across an element, between two shares of its width.
  async drag(selector, from, to) {
    const [[left, y, width]] = await this.each(selector,
      '(node.scrollIntoView({block: "nearest"}), (box => [box.x, box.y + box.height / 2, box.width])(node.getBoundingClientRect()))');
    for (const [type, share] of [['mousePressed', from], ['mouseMoved', to], ['mouseReleased', to]])
      await this.send('Input.dispatchMouseEvent', {type, x: left + share * width, y, button: 'left', clickCount: 1});
    await this.settle();
  }

  async press(key) {
    const typed = {Enter: {text: '\r', windowsVirtualKeyCode: 13}, Tab: {windowsVirtualKeyCode: 9}}[key];
    for (const type of ['keyDown', 'keyUp']) await this.send('Input.dispatchKeyEvent', {type, key, code: key, ...typed});
    await this.settle();
  }

  async back() {
    await this.evaluate('new Promise(done => { addEventListener("popstate", () => done(), {once: true}); history.back(); })');
    await this.settle();
  }

  async search(text) {
    await this.evaluate('document.getElementById("search").focus(); document.getElementById("search").select()');
    await this.send('Input.insertText', {text});
  }

  choose(id, text) {
    return this.evaluate(`{
      const select = document.getElementById(${JSON.stringify(id)});
      select.value = [...select.options].find(option => option.text === ${JSON.stringify(text)}).value;
      select.dispatchEvent(new Event('change')) }`);
  }

  async screenshot() {
    return Buffer.from((await this.send('Page.captureScreenshot')).data, 'base64');
  }

  async close() {
    this.send('Browser.close', {}, {}).catch(() => {});
    await this.exited;
  }
}
