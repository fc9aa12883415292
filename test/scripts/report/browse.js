// Uses the reports of report.sh as a reader would, and writes a line per check into the page.
'use strict';

const say = line => document.querySelector('pre').append(`\n${line}\n`);

function same(name, actual, expected) {
  const [got, wanted] = [actual, expected].map(value => JSON.stringify(value));
  say(got === wanted ? `ok - report: ${name}` : `not ok - report: ${name}: ${got}, not ${wanted}`);
}

let page;
const one = selector => page.document.querySelector(selector);
const all = selector => [...page.document.querySelectorAll(selector)];
const texts = selector => all(selector).map(found => found.textContent);
const column = place => texts(`#rows td:nth-child(${place})`);
const drawnTables = () => texts('.node text').sort();

async function open(file) {
  const frame =
      Object.assign(document.createElement('iframe'), {src: file, width: 1300, height: 800});
  await new Promise(resolve => document.documentElement.appendChild(frame).onload = resolve);
  page = frame.contentWindow;
  page.onerror = message => say(`not ok - report: ${message}`);
}

function click(selector, text) {
  all(selector)
      .find(found => found.textContent === text)
      .dispatchEvent(new page.MouseEvent('click', {bubbles: true}));
}

function enter(selector, value) {
  one(selector).value = value;
  for (const type of ['input', 'change']) one(selector).dispatchEvent(new page.Event(type));
}

async function browseShop() {
  await open('shop.html');
  same('nothing is loaded from elsewhere', all('[src], [href]').length, 0);
  same('the summary counts keys', texts('#summary dd').slice(0, 2), ['1', '9']);
  same('a small schema is drawn whole', [all('.node').length, all('.edge').length], [9, 10]);
  const dashes = kind => page.getComputedStyle(one(`.edge.${kind} path`)).strokeDasharray;
  same('only suggested keys are dashed', ['declared', 'high'].map(dashes), ['none', '5px, 3px']);

  same(
      'it opens on the most orphans', texts('#detail-title'),
      ['order_items (product_id) → products (id)']);
  same('with the evidence', texts('#reasons li').some(text => text.includes('named after')), true);
  const [before, now] = all('#history circle').map(point => point.cy.baseVal.value);
  same('and the orphans, rising', now < before, true);
  let copied;
  page.navigator.clipboard.writeText = async text => copied = text;
  one('#copy').click();
  same('the DDL can be copied', /ALTER TABLE shop.order_items ADD CONSTRAINT/.test(copied), true);

  click('th button', 'Orphans');
  same(
      'a heading sorts', column(2).slice(0, 2),
      ['order_items (product_id)', 'shipments (order_id)']);
  click('th button', 'Orphans');
  same('and then reverses', column(2).at(-1), 'order_items (product_id)');
  enter('#filter', 'ORDERS customer_id');
  same('words filter', column(2), ['orders (tenant_id, customer_id)']);
  enter('#filter', '');
  enter('#status', 'blocked');
  same('a status filters', column(2), ['payments (order_ref)']);
  one('#rows tr').click();
  same('a row shows its plan', /TYPE bigint/.test(one('#plan').textContent), true);
  same('and marks its key', texts('.edge.current text'), ['order_ref']);
  enter('#status', '');

  click('.node text', 'products');
  same('a table shows its neighbours', drawnTables(), ['categories', 'order_items', 'products']);
  same(
      'and narrows the list', column(2).sort(),
      ['order_items (product_id)', 'products (category_id)']);
  const width = () => one('#diagram svg').getBoundingClientRect().width;
  const small = width();
  one('#zoom-in').click();
  same('the diagram zooms', width() > small, true);
  click('#tables .name', 'All tables');
  same('and all comes back', [all('.node').length, column(1).length], [9, 9]);
}

async function browseLarge() {
  await open('large.html');
  const parent = '</script><img src=x onerror=alert(1)>';
  const child = 'a "b" \\N &lt; <!-- @data@ é\\';
  same('a large schema opens on one table, and names stay text', drawnTables(), [parent, child]);
  same('in a key', texts('.edge text'), ['<b>&amp;code']);
  same('in the list', column(3), [`${parent} (<b>&amp;code)`]);
  same('and make no element', all('img, b').length, 0);
  enter('#table-search', 'K25');
  same('search finds a table', texts('#tables .name'), ['All tables', 'link25']);
  one('#table-search').dispatchEvent(new page.KeyboardEvent('keydown', {key: 'Enter'}));
  same('and Enter shows it', drawnTables(), ['link24', 'link25', 'link26']);
  click('#tables .name', 'All tables');
  same('the whole can still be seen', all('.node').length, 53);
  await open('large.html#link50');
  same('an address can name a table', drawnTables(), ['link49', 'link50']);
}

browseShop()
    .then(browseLarge)
    .then(() => say('finished'), error => say(`not ok - report: ${error}`));
