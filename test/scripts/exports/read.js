// Every export must be accepted by its reader, and come out with the keys and names that went in.
'use strict';

const assert = require('node:assert/strict');
const {execFileSync, spawnSync} = require('node:child_process');
const fs = require('node:fs');
const test = require('node:test');
const {Parser} = require('@dbml/core');
const yaml = require('yaml');

const run = (program, args, input) =>
    execFileSync(program, args, {input, encoding: 'utf8', stdio: 'pipe', timeout: 120000});
const sql = (script) => run('psql', ['-XAtq', '--set=ON_ERROR_STOP=1'], script).slice(0, -1);
const exported = (format) => sql(`SELECT spind_export('${format}')`);
const sameSet = (actual, expected) =>
    assert.deepEqual(actual.map(JSON.stringify).sort(), expected.map(JSON.stringify).sort());

const {tables, relationships: keys} = JSON.parse(exported('json'));
const suggested = keys.filter((key) => key.kind === 'suggested');
const oneLine = (name) => name.replace(/[\x01-\x1f\x7f]/g, ' ');
const title = (schema, table) => oneLine(`${schema}.${table}`);
const titles = tables.map((table) => title(table.schema, table.name));
// The columns that exist, as against paths into them.
const plainColumns = (key) =>
    key.dep_columns.map((name) => key.subpath ? name.slice(0, -key.subpath.length) : name);

function edgeLabel(key) {
  const orphans = key.orphan_rows && `${key.orphan_rows} orphan${key.orphan_rows > 1 ? 's' : ''}`;
  const caption = [key.kind, orphans, key.condition && `where ${key.condition}`].filter(Boolean);
  return oneLine(key.dep_columns.join(', ') + (key.constraint ? '' : ` (${caption.join(', ')})`));
}

test('json has a key for each odd name, and the shop\'s', () => {
  const names = JSON.parse(sql('SELECT json_agg(name) FROM listed.names'));
  const odd = keys.filter((key) => key.dep_schema !== 'shop');
  sameSet(odd.map((key) => [key.ref_table, ...key.dep_columns]), names.map((name) => [name, name]));
  sameSet(
      keys.filter((key) => key.dep_schema === 'shop')
          .map((key) => `${key.dep_table} ${key.status}`),
      [
        'carts monitor_only', 'events monitor_only', 'likes monitor_only', 'likes monitor_only',
        'lines ready', 'orders enforced', 'reviews needs_cleanup'
      ]);
});

test('Graphviz draws the names, and suggested keys dashed', () => {
  const graph = JSON.parse(run('dot', ['-Tjson'], exported('dot')).replace(/[\x7f]/g, ' '));
  const drawn = (part) =>
      part._ldraw_.filter(({op}) => op === 'T').map(({text}) => text).join('\n');
  sameSet(graph.objects.map(drawn), titles);
  sameSet(
      graph.edges.map(
          (edge) =>
              [drawn(graph.objects[edge.tail]), drawn(graph.objects[edge.head]), drawn(edge),
               edge.style]),
      keys.map(
          (key) =>
              [title(key.dep_schema, key.dep_table), title(key.ref_schema, key.ref_table),
               edgeLabel(key), key.constraint ? 'solid' : 'dashed']));
});

test('Mermaid draws the names, and suggested keys dashed', () => {
  fs.writeFileSync('diagram.js', `const diagram = ${JSON.stringify(exported('mermaid'))};`);
  const page = run('chromium', [
    '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
    '--disable-background-networking', '--disable-component-update', '--user-data-dir=profile',
    '--host-resolver-rules=MAP * ~NOTFOUND', ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    '--virtual-time-budget=60000', '--dump-dom', `file://${__dirname}/mermaid.html`
  ]);
  const drawn = JSON.parse(decodeURIComponent(page.match(/<title>(.*)<\/title>/)[1]));
  assert.equal(drawn.error, undefined);
  sameSet(drawn.tables, titles);
  sameSet(drawn.edges, keys.map(edgeLabel));
  assert.equal(drawn.dashed, suggested.length);
});

test('DBML reads the names, and suggested keys in colour', () => {
  const refs = new Parser().parse(exported('dbml'), 'dbmlv2').schemas.flatMap(({refs}) => refs);
  sameSet(
      refs.map(
          ({endpoints, color}) =>
              [...endpoints.map((end) => [end.schemaName, end.tableName, end.fieldNames]),
               Boolean(color)]),
      keys.map(
          (key) => [
              [key.dep_schema, key.dep_table, plainColumns(key)],
              [key.ref_schema, key.ref_table, key.ref_columns], !key.constraint]));
});

test('tbls gets its relations, with no variable to expand', () => {
  const text = exported('tbls');
  assert.doesNotMatch(text, /\$/);
  sameSet(
      yaml.parse(text).relations.map(({def, ...relation}) => relation),
      suggested.map((key) => ({
                      table: `${key.dep_schema}.${key.dep_table}`,
                      columns: plainColumns(key),
                      parentTable: `${key.ref_schema}.${key.ref_table}`,
                      parentColumns: key.ref_columns
                    })));
});

// dbt pastes a test's arguments into a query like the one below.
function dbtFailures(text) {
  assert.doesNotMatch(text, /\{[{%#]/);
  const relations = new Map();
  const tests = [];
  for (const source of yaml.parse(text).sources) {
    for (const table of source.tables) {
      const relation = `${source.schema}.${table.identifier ?? table.name}`;
      relations.set(`source('${source.name}', '${table.name}')`, relation);
      tests.push(...(table.data_tests ?? []).map(({relationships}) => [relation, relationships]));
    }
  }
  const queries = tests.map(([relation, {arguments: {column_name, to, field}, config}]) => `
      SELECT count(*)
      FROM (SELECT ${column_name} AS value FROM ${relation}
            WHERE ${column_name} IS NOT NULL AND (${config?.where ?? true})) AS child
      LEFT JOIN (SELECT ${field} AS value FROM ${relations.get(to)}) AS parent USING (value)
      WHERE parent.value IS NULL;`);
  return sql(queries.join('')).split('\n').map(Number);
}

test('the tests for dbt count the orphans, and hold no template', () => {
  sameSet(
      dbtFailures(exported('dbt')),
      suggested.filter((key) => !key.subpath && !key.condition?.includes('{{'))
          .map((key) => key.orphan_rows + key.placeholder_rows));
});

test('Metanome gets a line for each dependency', () => {
  const side = ({
    columnIdentifiers: columns
  }) => [columns[0].tableIdentifier, columns.map((column) => column.columnIdentifier)];
  const results = exported('metanome').split('\n').slice(0, -1).map((line) => JSON.parse(line));
  sameSet(
      results.map(
          ({type, dependant, referenced}) => [type, ...side(dependant), ...side(referenced)]),
      JSON.parse(sql(`
          SELECT json_agg(json_build_array('InclusionDependency', dep_schema || '.' || dep_table,
                                           dep_columns, ref_schema || '.' || ref_table, ref_columns))
          FROM spind_inds`)));
});

test('psql adds the keys that are ready, and runs nothing else', () => {
  sql('SELECT spind_accept(id) FROM spind_fk_suggestions WHERE status = \'ready\'');
  assert.equal(sql(exported('sql')), '');
  sameSet(
      JSON.parse(exported('json')).relationships.map((key) => [key.dep_table, key.status]),
      keys.map((key) => [key.dep_table, key.status === 'ready' ? 'enforced' : key.status]));
  assert.doesNotMatch(exported('sql'), /^[^-\n\r]/m);
});

// The rest make tables of their own.
test('the tests for dbt compare under the parent\'s collation', () => {
  sql(`CREATE SCHEMA sorted;
       CREATE COLLATION sorted."No Case" (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
       CREATE TABLE sorted.parent (a text COLLATE "C", b text COLLATE sorted."No Case", c text, d int, n int);
       CREATE TABLE sorted.child (a text COLLATE "POSIX", b text, c name, d text COLLATE "C", n int);
       INSERT INTO sorted.parent VALUES ('x', 'x', 'x', 1, 1);
       INSERT INTO sorted.child VALUES ('x', 'X', 'x', '1', 1), ('y', 'y', 'y', '2', 1);
       SELECT spind_declare('sorted.child', columns, 'sorted.parent', columns)
       FROM unnest('{a, b, c, d}'::text[]) AS first, LATERAL (VALUES (ARRAY[first]), (ARRAY[first, 'n'])) AS key (columns)`);
  assert.deepEqual(
      dbtFailures(sql(`SELECT spind_export('dbt', around => 'sorted.child')`)), Array(8).fill(1));
});

test('DBML reads composite keys that are mutual or permuted', () => {
  sql(`CREATE TABLE one (a int, b int, c int, PRIMARY KEY (a, b), FOREIGN KEY (b, a) REFERENCES one);
       CREATE TABLE other (x int, y int, PRIMARY KEY (x, y), FOREIGN KEY (x, y) REFERENCES one,
                           FOREIGN KEY (y, x) REFERENCES one);
       ALTER TABLE one ADD FOREIGN KEY (b, a) REFERENCES other, ADD FOREIGN KEY (c, a) REFERENCES other`);
  const text = sql(`SELECT spind_export('dbml', around => 'one')`);
  sameSet(
      new Parser()
          .parse(text, 'dbmlv2')
          .schemas.flatMap(({refs}) => refs)
          .map(({endpoints}) => endpoints.map((end) => [...end.fieldNames].sort().join('')).sort()),
      [['ab', 'xy'], ['ac', 'xy']]);
});

test('a diagram that is too large for Mermaid comes with advice', () => {
  const warnings = (call) =>
      spawnSync('psql', ['-Xc', `SELECT length(spind_export(${call}))`], {encoding: 'utf8'}).stderr;
  assert.equal(warnings(`'mermaid'`), '');
  sql(`SELECT format('CREATE TABLE %I (%1$I int REFERENCES shop.customers)', i || repeat('?', 55))
       FROM generate_series(1, 100) i \\gexec`);
  assert.match(warnings(`'mermaid'`), /no more than 50000\nHINT: .* around one table/);
  assert.equal(warnings(`'mermaid', around => 'one'`), '');
});
