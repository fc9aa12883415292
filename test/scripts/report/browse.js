// Reads the small reports of report.sh, and lets review.js work through the large ones.
'use strict';

const assert = require('node:assert/strict');
const {readFileSync} = require('node:fs');
const {after, before, test} = require('node:test');
const {Report, launch, run} = require('./page');
const {review, reviewOnPhone} = require('./review');

let browser, desk, page;
before(async () => {
  browser = await launch();
  desk = await Report.on(browser, {viewport: {width: 1366, height: 768}});
  page = desk.page;
});
after(() => browser.close());

test('it opens on what has grown worse', async () => {
  await desk.open('shop.html');
  await desk.shows('#detail-title', /^order_items \(product_id\)\n→ products \(id\)$/);
  await desk.shows('#sections', /more orphans, from \d+ to \d+[^]*named after[^]*\n137\t/);
  const [first, last] = await page.$$eval('circle', all => all.map(dot => dot.cy.baseVal.value));
  assert.ok(last < first, 'the chart rises');
  await desk.shows('#plan', /ALTER TABLE shop.order_items ADD CONSTRAINT/);
});

test('the list filters and sorts', async () => {
  for (const typed of ['order_items.product_id', 'SHOP.order_items products', '"product_id"']) {
    await page.fill('#filter-text', typed);
    await desk.lists('order_items (product_id)');
  }
  await page.fill('#filter-text', 'nothing');
  await desk.lists();
  await desk.shows('#detail', /^Nothing is chosen/);
  await page.click('#reset');
  await page.click('#states .blocked');
  await desk.lists('payments (order_ref)');
  await desk.shows('#plan', /TYPE bigint/);
  await page.click('#reset');
  await page.selectOption('#filter-only', 'orphans');
  await page.click('th :text("Relationship")');
  await desk.lists('order_items (product_id)', 'payments', 'shipments');
  await page.click('th :text("Relationship")');
  await desk.lists('shipments', 'payments', 'order_items');
});

test('an address can name a table', async () => {
  for (const address of ['#categories', '#shop.categories']) {
    await desk.open('shop.html', address);
    assert.deepEqual((await desk.texts('.node title')).sort(), ['categories', 'products']);
    assert.equal((await desk.texts('#rows tr')).length, 2);
  }
  await desk.open('shop.html', '#shop.nothing/id/shop.orders/id');
  await desk.shows('#lost', /nothing at “shop.nothing/);
});

test('the diagram takes the mouse and the keyboard, enlarged too', async () => {
  await desk.open('shop.html', '#orders');
  await page.click('#enlarge');
  await page.locator('.edge.not_validated').dispatchEvent('click');
  await desk.shows('#detail-title', /^shipments \(order_id\)/);
  await desk.isWithin('#detail-title');
  await page.focus('#enlarge');
  await desk.press('Tab', 'ArrowLeft', 'Enter');
  await desk.shows('#diagram-title', /^Around tenants$/);
  await page.goBack();
  await page.click('#whole');
  await desk.shows('#diagram-title', /^9 tables with keys$/);
  const width = async () => (await page.locator('#diagram svg').boundingBox()).width;
  const fitted = await width();
  await page.click('#zoom-in');
  assert.ok(await width() > fitted);
});

test('each kind of count is shown', async () => {
  await desk.open('decay.html');
  await desk.lists('books', 'copies');
  await desk.shows('#rows', /▲400\s*400[^]*broken[^]*▲2\s*2/);
  await desk.open('bin.html');
  await desk.shows('#rows', /\+ 56 deleted rows/);
  await desk.shows('#values', /\n3\d\d\t1/);
  await desk.open('clerk.html');
  assert.deepEqual(await desk.texts('#facts dt'), ['id', 'coverage', 'orphans']);
  await desk.shows('#sections', /hidden/);
});

test('names and values stay text', async () => {
  const child = 'a "b" \\N &lt; <!-- @data@ é\\';
  await desk.open('odd.html', `#${encodeURIComponent(child)}`);
  await desk.lists(
      `${child} (<b>&amp;code) → </script><img src=x onerror=alert(1)> (<b>&amp;code)`);
  assert.deepEqual(await desk.texts('#diagram-title'), [`Around ${child}`]);
  assert.deepEqual(await desk.texts('#values code'), ['<img src=x>']);
  assert.equal(await page.locator('img, b, [src]').count(), 0);
  await desk.open('odd.html', await page.getAttribute('#detail-title a', 'href'));
  await desk.shows('#detail-title', /^a "b"/);
  await page.click('#accept-all');
  assert.match(run('spind', 'import', await desk.download('decisions')), /2 decisions/);
  assert.doesNotMatch(
      readFileSync(await desk.download('script'), 'utf8'),
      /^(?!--|SET client_min_messages = warning;$)./m);
});

// In one browser, so that each would see what the other left there.
test('a review with the extension', () => review(desk, 'extended'));
test('a review with the command alone', () => review(desk, 'alone'));
test('a review on a phone', async () => {
  const phone = {viewport: {width: 375, height: 667}, isMobile: true, hasTouch: true};
  await reviewOnPhone(await Report.on(browser, {...phone, colorScheme: 'dark'}), 'extended.html');
});
