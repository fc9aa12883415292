// What the report's parts share, and its head.  Data enters the page only as text nodes.
'use strict';

const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const suggestions = data.keys.filter(key => 'id' in key);

// The diagram and the list both follow this.  `table` is an OID, or 'all'.
const selection = {
  table: 'all',
  suggestion: null
};

function select(change) {
  Object.assign(selection, change);
  document.dispatchEvent(new CustomEvent('selection', {detail: change}));
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const number = value => value.toLocaleString('en');
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const minute = time => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

// Whether the text holds every word of the query, in any case.
function matches(text, query) {
  const lower = text.toLowerCase();
  return query.toLowerCase().split(/\s+/).every(word => lower.includes(word));
}

function describeRun(run) {
  const limit = run.complete_arity === null ?
      '' :
      `, complete up to ${counted(run.complete_arity, 'column')}`;
  return `Run “${run.label}” of ${minute(run.finished_at)} read ${counted(run.rows_read, 'row')} ` +
      `in ${counted(run.tables_read, 'table')}${limit}.`;
}

function showHead({database, runs, version, written_at}) {
  document.title = `Foreign keys of ${database}`;
  byId('database').textContent = database;
  const shown = runs.slice(0, 2).map(describeRun);
  if (runs.length > 2) shown.push(`${counted(runs.length - 2, 'older run')} also went in.`);
  byId('origin').textContent =
      [...shown, `Written by spind ${version} at ${minute(written_at)}.`].join('\n');

  const figures = {
    'declared': data.keys.filter(key => key.kind === 'declared').length,
    'suggested': suggestions.length,
    'ready to add': suggestions.filter(s => s.status === 'ready').length,
    'with orphans': suggestions.filter(s => s.orphan_rows > 0).length,
    'orphan rows': suggestions.reduce((sum, s) => sum + s.orphan_rows, 0),
  };
  for (const [name, value] of Object.entries(figures)) {
    byId('summary').append(
        element('div', {}, element('dt', {}, name), element('dd', {}, number(value))));
  }
}

showHead(data.summary);
