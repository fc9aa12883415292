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
const drawnTables = () => texts('.node title').sort();
// Graphviz is given no-break spaces, which it keeps.
const drawnWords = () => texts('.node text').map(text => text.replaceAll('\u00a0', ' ').trim());
const press = (selector, key) =>
    one(selector).dispatchEvent(new page.KeyboardEvent('keydown', {key}));
// The address changes a moment after a table is picked.
const addressChange = () => new Promise(resolve => page.addEventListener('hashchange', resolve));

async function openReport(file) {
  const frame =
      Object.assign(document.createElement('iframe'), {src: file, width: 1300, height: 800});
  await new Promise(resolve => document.documentElement.appendChild(frame).onload = resolve);
  page = frame.contentWindow;
  page.onerror = message => say(`not ok - report: ${message}`);
}

function click(selector, text) {
  all(selector)
      .find(found => found.textContent.trim() === text)
      .dispatchEvent(new page.MouseEvent('click', {bubbles: true}));
}

function enter(selector, value) {
  one(selector).value = value;
  for (const type of ['input', 'change']) one(selector).dispatchEvent(new page.Event(type));
}

async function browseShop() {
  await openReport('shop.html');
  same('nothing is loaded from elsewhere', all('[src], [href]').length, 0);
  const [keys, suggested] = [all('.edge').length, column(1).length];
  same('the summary counts keys', texts('#summary strong').slice(0, 2), ['1', `${suggested}`]);
  same('a small schema is drawn whole', keys, suggested + 1);
  const dashes = kind => page.getComputedStyle(one(`.edge.${kind} path`)).strokeDasharray;
  same('only suggested keys are dashed', ['enforced', 'ready'].map(dashes), ['none', '5px, 3px']);

  same(
      'it opens on the most orphans', texts('#detail-title'),
      ['order_items (product_id)\n→ products (id)']);
  same('with the evidence', texts('#reasons li').some(text => text.includes('named after')), true);
  const [before, now] = all('#history circle').map(point => point.cy.baseVal.value);
  same(
      'and the orphans, rising', [now < before, all('[aria-current=true] .worse').length],
      [true, 1]);
  let copied;
  page.navigator.clipboard.writeText = async text => copied = text;
  one('#copy').click();
  same('the DDL can be copied', /ALTER TABLE shop.order_items ADD CONSTRAINT/.test(copied), true);

  click('th button', 'Orphans');
  same('a heading sorts', column(2)[0], 'order_items (product_id)');
  press('#rows tr', 'ArrowDown');
  same('an arrow key picks the next row', all('#rows tr')[1].ariaCurrent, 'true');
  click('th button', 'Orphans');
  same('a heading then reverses', column(2).at(-1), 'order_items (product_id)');
  enter('#filter', 'ORDERS customer_id');
  same('words filter', column(2), ['orders (tenant_id, customer_id)']);
  enter('#filter', 'nothing');
  same('no row, no evidence', [column(2), one('#chosen').hidden], [[], true]);
  one('#reset').click();
  one('#summary .blocked').click();
  same(
      'the summary filters', [column(2), one('#status').value],
      [['payments (order_ref)'], 'blocked']);
  same('the plan follows', /TYPE bigint/.test(one('#plan').textContent), true);
  same('and so does the diagram', all('.edge.current.blocked').length, 1);
  enter('#status', '');
  click('.edge title', 'shipments (order_id) → orders (id): not validated');
  same('a key picks its row', texts('#rows [aria-current=true] .pill'), ['not validated']);

  click('.node text', 'categories');
  same('a table shows its neighbours', drawnTables(), ['categories', 'products']);
  same(
      'and narrows the list', column(2).sort(),
      ['categories (parent_id)', 'products (category_id)']);
  const width = () => one('#diagram svg').getBoundingClientRect().width;
  const small = width();
  one('#zoom-in').click();
  same('the diagram zooms', width() > small, true);
  click('#tables .name', 'All tables');
  same('and all comes back', [all('.edge').length, column(1).length], [keys, suggested]);
}

async function browseDecay() {
  await openReport('decay.html');
  const row = table => all('#rows tr').find(found => found.textContent.includes(table));
  const counts = table => [...row(table).children].slice(4).map(cell => cell.textContent);
  same('a key below the threshold stays', counts('books'), ['33.33%', '▲400 400', 'needs cleanup']);
  same('a check has the last word', counts('copies'), ['99.66%', '▲2 2', 'needs cleanup']);
}

async function browseSoftDeletes() {
  await openReport('bin.html');
  same('orphans in deleted rows are listed', [column(6), column(7)], [['0'], ['56']]);
  same(
      'and are a fact', [texts('#facts dt').at(-1), texts('#facts dd').at(-1)],
      ['deleted orphans', '56']);
}

async function browseAsClerk() {
  await openReport('clerk.html');
  same('a hidden score is a dash', [column(2), column(4)], [['order_items (product_id)'], ['–']]);
  same('and no fact', texts('#facts dt'), ['id', 'coverage', 'orphans']);
  same('and the page says why', texts('#reasons li')[0].includes('hidden'), true);
}

async function browseLarge() {
  await openReport('large.html');
  const parent = '</script><img src=x onerror=alert(1)>';
  const child = 'a "b" \\N &lt; <!-- @data@ é\\';
  same('a large schema opens on one table', drawnTables(), [parent, child]);
  same('names stay text', drawnWords().sort(), [parent, '<b>&amp;code', '<b>&amp;code', child]);
  same('in the list too', column(3), [`${parent} (<b>&amp;code)`]);
  same('and make no element', all('img, b').length, 0);
  enter('#table-search', 'K25');
  same('search finds a table', texts('#tables .name'), ['All tables', 'link25']);
  enter('#table-search', 'link2');
  press('#table-search', 'Enter');
  same('and Enter shows it', drawnTables(), ['hub', 'link1', 'link2', 'link3']);
  await addressChange();
  same('the address follows', page.location.hash, '#link2');
  click('.node text', 'hub');
  same('a hub shows every child', drawnTables().length, 26);
  click('#tables .name', 'All tables');
  same('the whole can still be seen', drawnTables().length, 29);
  await openReport(`large.html#${encodeURIComponent(child)}`);
  same('an address can name a table', texts('#diagram-title'), [`Around ${child}`]);
}

browseShop()
    .then(browseDecay)
    .then(browseSoftDeletes)
    .then(browseAsClerk)
    .then(browseLarge)
    .then(() => say('finished'), error => say(`not ok - report: ${error}`));
