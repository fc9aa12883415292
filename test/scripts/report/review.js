// A DBA's way through large.sql: from a history of runs to stored decisions and added keys.
'use strict';

const assert = require('node:assert/strict');
const {readFileSync} = require('node:fs');
const {run} = require('./page');

function databaseCalled(name) {
  const spind = (...words) => run('spind', ...words, '-d', name);
  const psql = (...words) => run('psql', '-XAtq', '-v', 'ON_ERROR_STOP=1', '-d', name, ...words);
  const idOf = table =>
      `${JSON.parse(spind('suggest', '--format=json')).find(key => key.dep_table === table).id}`;
  return {name, spind, psql, idOf, sql: text => psql('-c', text).trim()};
}

function makeHistory({name, spind, sql, idOf}) {
  const schemas = ['app', ...[1, 2, 3, 4, 5, 6].map(n => `tenant${n}`)].map(name => `-n${name}`);
  const discover = () => spind('discover', ...schemas, '--nested', '--max-arity=1', '--label=all');
  discover();
  spind('reject', idOf('leases'), '--note=legacy');
  spind('accept', idOf('offices'), idOf('reviews'), idOf('ledger2'));
  for (let week = 1; week <= 3; ++week) {
    sql('INSERT INTO app.ledger1 VALUES (931337, 2001, 3001, 4001)');
    if (name === 'extended') {
      sql(`UPDATE spind_internal.counts SET counted_at = counted_at - interval '1 week'`);
    }
    if (week === 3) {
      sql(`DELETE FROM app.editors WHERE id > 5030; DROP TABLE app.ledger80;
           CREATE TABLE app.ledger81 AS TABLE app.ledger79; DELETE FROM tenant4.invoices
           WHERE ctid = (SELECT min(ctid) FROM tenant4.invoices WHERE client_id = 40001)`);
    }
    discover();
  }
  sql('CREATE TABLE app.partners (LIKE app.firms INCLUDING ALL); INSERT INTO app.partners TABLE app.firms');
  spind('declare', 'app.offices', 'firm_id', 'app.partners', 'id');
  const declared = JSON.parse(spind('list', 'decisions', '--format=json')).at(-1);
  spind('recount', `${declared.id}`);
  // Which guesses score low changes with each fit of the ranking.
  if (name === 'extended') {
    sql(`UPDATE spind_internal.evidence SET score = 0.3, is_suggested = true
         WHERE dep_relid = 'app.samples'::regclass AND place = 1`);
  }
}

async function read(report) {
  const {page} = report;
  await report.shows('#rows tr:nth-child(-n+3)', /broken[^]*broken[^]*ledger1 \(author_id\)/);
  await report.shows('#changes', /3 with more orphans\s*4 new\s*4 gone\s*1 with fewer orphans/);
  await page.click('#changes .gone');
  await report.shows('#detail', /^app.ledger80[^]*gone: /);
  await page.click('#states .rejected');
  await report.shows('#decided', /spind retract \d+\. Note: legacy/);
  await page.click('#reset');
}

async function browse(report) {
  const {page} = report;
  await page.click('#states .guess');
  await report.lists('app.samples (reading)');
  assert.deepEqual(await report.texts('#rows .pill'), ['guess']);
  await page.click('#reset');
  await report.shows('#accept-all', /, no guesses$/);
  await report.press('End');
  await report.shows('#detail-title', /^app.samples/);
  await report.press('Home', 'Tab', 'Tab', 'Tab', 'Tab');
  assert.ok(await page.locator('#detail :focus').isVisible(), 'the list is one stop');
  await page.selectOption('#filter-table', 'app.books');
  await report.isWithin('.node.current text', '#diagram');
  await page.click('#reset');
}

async function decide(report) {
  const {page} = report;
  const find = async words => {
    await report.press('/');
    await page.fill('#filter-text', words);
    await report.press('Enter');
  };
  await find('invoices');
  await report.lists('*.invoices (client_id) → *.clients (id) 6 schemas; tenant4 differs');
  await report.press('a', 'ArrowRight', 'End', 'r', 'n');
  await page.keyboard.type('a "trial" \\ é');
  await report.press('Enter');
  await find('comments');
  await report.shows('#rows .name', /by subject_type\s3 targets$/);
  await report.press('ArrowRight', 'ArrowDown', 'a', 'r', 'a', 'z', 'z');
  await find('events');
  await report.press('r', 'u', 'a');
  await find('slips');
  await report.row('slips').getByLabel('Accept').click();
  await find('ledger3.');
  await report.row('city_id').getByLabel('Reject').click();
  await page.click('button:text("Accept 3 undecided")');
  await find('ledger1.');
  await page.click('button:text("Accept all 4")');
  await report.row('book_id').click();
  await page.fill('#note', 'enforced by the time of the next report');
  await report.press('Enter');
  await page.reload();
  await report.shows('#progress', /, 17 to import$/);
}

async function review(report, name) {
  const database = databaseCalled(name);
  const {spind, psql, sql, idOf} = database;
  const [file, later] = [`${name}.html`, `${name}-later.html`];
  makeHistory(database);
  spind('report', '-o', file);
  assert.doesNotMatch(readFileSync(file, 'utf8'), /(?<![\d.])9?31337\b/);
  await report.open(file);
  await report.shows('#progress', /^4 of \d+ decided$/);
  await read(report);
  if (name === 'extended') await browse(report);
  await decide(report);

  const rows = () => sql('SELECT (SELECT count(*) FROM app.ledger1), max(book_id) FROM app.slips');
  const before = rows();
  psql('-f', await report.download('script'));
  assert.equal(rows(), before);
  assert.equal(
      sql(`SELECT string_agg(conrelid::regclass::text, ' ' ORDER BY conrelid::regclass::text)
           FROM pg_constraint WHERE contype = 'f'`),
      'app.ledger1 '.repeat(3) + 'app.ledger2 ' +
          'app.ledger3 '.repeat(3) + 'app.offices '.repeat(2) +
          [1, 2, 3, 5].map(tenant => `tenant${tenant}.invoices`).join(' '));

  const decisions = await report.download('decisions');
  assert.match(spind('import', decisions), /^Imported 17 decisions/);
  const stored = spind('export', 'decisions').split('\n');
  const lines = readFileSync(decisions, 'utf8').split('\n');
  assert.deepEqual(lines.filter(line => !stored.includes(line)), []);
  for (const part
           of ['"path"', '"condition_value"', '"rejected", "note" : "a \\"trial\\" \\\\ é"']) {
    assert.equal(lines.filter(line => line.includes(part)).length, 1, part);
  }

  // A colleague decides otherwise, and a later report has the values.
  await report.page.fill('#filter-text', 'slips');
  const address = await report.page.evaluate('location.hash');
  assert.equal(address, '#app.slips/book_id/app.books/id');
  spind('accept', idOf('slips'), '--note=wait for the cleanup');
  spind('report', '--values', '-o', later);
  await report.open(later, address);
  await report.shows('#notices', /holds values[^]*on 1 suggestion here[^]*app.slips/);
  await report.shows('#values', /it's\. x31337/);
  await report.shows('#progress', /decided$/);
  assert.equal(await report.page.inputValue('#note'), 'wait for the cleanup');
  assert.match(readFileSync(later, 'utf8'), /have reached 31337/);
  await report.page.click('#keep-mine');
  await report.shows('#progress', /, 1 to import$/);
  await report.open(later, '#app.offices/firm_id/app.firms/id');
  await report.shows('#advice', /^enforced/);
  await report.open(later, '#app.ledger1/author_id/app.authors/id');
  assert.equal(await report.page.locator('circle').count(), 4);
}

async function reviewOnPhone(report, file) {
  const {page} = report;
  await report.open(file);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 375);
  for (const cell of ['.orphans', '.pill', '.decision']) await report.isWithin(`#rows ${cell}`);
  await report.row('ledger1 (author_id)').locator('.name').tap();
  await report.isWithin('#detail-title');
  await page.tap('#accept');
  await page.goBack();
  await page.locator('#detail').waitFor({state: 'hidden'});
  await report.row('ledger2 (city_id)').getByLabel('Reject').tap();
  await report.shows('#progress', /, 2 to import$/);
  await page.tap('#enlarge');
  await report.isWithin('.node.current text', '#diagram');
  await report.open(file, '#app.drafts/editor_id/app.editors/id');
  await report.isWithin('#advice');
  await page.tap('#back');
  assert.ok(await page.isHidden('#detail'));
}

module.exports = {
  review,
  reviewOnPhone
};
