// A report in Chromium, as the tests use it.
'use strict';

const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const {pathToFileURL} = require('node:url');
const {chromium} = require('playwright-core');

const run = (program, ...words) => execFileSync(program, words, {encoding: 'utf8', stdio: 'pipe'});

const launch = () => chromium.launch({
  executablePath: run('sh', '-c', 'command -v chromium').trim(),
  args: ['--host-resolver-rules=MAP * ~NOTFOUND'],
});

class Report {
  // What the browser keeps lasts as long as this.
  static async on(browser, device) {
    const report = new Report();
    report.page = await (await browser.newContext(device)).newPage();
    report.page.setDefaultTimeout(15000);
    report.page.on('pageerror', error => assert.fail(error));
    report.page.on('request', request => assert.match(request.url(), /^(file|blob):/));
    return report;
  }

  async open(file, address = '') {
    await this.page.goto('about:blank');
    await this.page.goto(pathToFileURL(file).href + address);
  }

  row(text) {
    return this.page.locator('#rows tr', {hasText: text}).first();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  async shows(selector, pattern) {
    assert.match((await this.page.locator(selector).allInnerTexts()).join('\n'), pattern);
  }

  async lists(...starts) {
    const names = await this.texts('#rows .name');
    assert.deepEqual(names.map((name, place) => name.slice(0, starts[place]?.length)), starts);
  }

  async isWithin(inner, outer) {
    const part = await this.page.locator(inner).first().boundingBox();
    const whole = outer ? await this.page.locator(outer).boundingBox() :
                          {x: 0, y: 0, ...this.page.viewportSize()};
    assert.ok(
        part.x >= whole.x && part.x + part.width <= whole.x + whole.width && part.y >= whole.y &&
            part.y + part.height <= whole.y + whole.height,
        `${inner} is out of view`);
  }

  // Returns the file's path.
  async download(what) {
    await this.page.click('#open-downloads');
    const [file] = await Promise.all(
        [this.page.waitForEvent('download'), this.page.click(`#download-${what}`)]);
    await this.press('Escape');
    return file.path();
  }
}

module.exports = {
  Report,
  launch,
  run
};
