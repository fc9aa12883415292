// The list of suggestions, which sorts and filters.
/* global byId, counted, dependent, element, inWords, isSeenAtAGlance, matches, number, onSelect,
   percent, pickTable, pill, referenced, select, selection, statuses, suggestions, tables */

// More rows would make typing in the filter lag.
const kMaxRows = 1000;

const side =
    (name,
     columns) => [name, ' ', element('span', {className: 'quiet'}, `(${columns.join(', ')})`)];
const dependentCell = s =>
    [...side(s.dep_name, s.dep_columns),
     ...s.condition === null ?
         [] :
         [' ', element('span', {className: 'condition'}, `WHERE ${s.condition}`)],
];

// Since the count before.
function trend({history}) {
  const change = history.length < 2 ? 0 : history.at(-1).orphans - history.at(-2).orphans;
  if (change === 0) return '';
  const [className, sign] = change > 0 ? ['trend worse', '▲'] : ['trend better', '▼'];
  return element(
      'span', {className, title: 'since the count before'}, `${sign}${number(Math.abs(change))} `);
}

// A null, for what was never counted or ranked, is shown as a dash and sorts as the least.
const columns = [
  {title: 'Id', style: 'number quiet', value: s => s.id},
  {title: 'Dependent', style: 'name', value: dependent, cell: dependentCell},
  {
    title: 'Referenced',
    style: 'name',
    value: referenced,
    cell: s => side(s.ref_name, s.ref_columns)
  },
  {title: 'Confidence', sign: -1, value: s => s.score, cell: s => [s.confidence]},
  {
    title: 'Coverage',
    style: 'number',
    value: s => s.coverage ?? 1,
    cell: s => [s.coverage === null ? 'no values' : percent(s.coverage)]
  },
  {
    title: 'Orphans',
    style: 'number',
    sign: -1,
    value: s => s.orphan_rows,
    cell: s => [trend(s), number(s.orphan_rows)]
  },
  suggestions.some(s => s.placeholder_rows > 0) && {
    title: 'Placeholders',
    style: 'number',
    sign: -1,
    value: s => s.placeholder_rows,
    cell: s => [number(s.placeholder_rows)]
  },
  suggestions.some(s => s.deleted_orphan_rows !== null) && {
    title: 'Deleted orphans',
    style: 'number',
    sign: -1,
    value: s => s.deleted_orphan_rows,
    cell: s => [number(s.deleted_orphan_rows)]
  },
  {title: 'Status', value: s => s.status, cell: s => [pill(s.status)]},
].filter(Boolean);
let order = {column: columns[3], sign: -1};
let listed = [];

function isListed(s) {
  return ['all', s.dep, s.ref].includes(selection.listedTable) &&
      ['', s.status].includes(selection.status) &&
      ['', s.confidence].includes(byId('confidence').value) &&
      matches(`${dependent(s)} ${referenced(s)}`, byId('filter').value);
}

function compare(a, b) {
  const [x, y] = [a, b].map(s => order.column.value(s) ?? -1);
  return order.sign * (typeof x === 'string' ? x.localeCompare(y) : x - y);
}

function pickRow(suggestion) {
  const isInView = [suggestion.dep, suggestion.ref].includes(selection.table) ||
      (selection.table === 'all' && isSeenAtAGlance);
  select(isInView ? {suggestion} : {suggestion, table: suggestion.dep});
}

function moveByKey(event) {
  const row = event.currentTarget;
  const next = {Enter: row, ArrowDown: row.nextSibling, ArrowUp: row.previousSibling}[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

function rowFor(s) {
  const cells = columns.map(({style = '', value, cell}) => {
    const content = value(s) === null ? ['–'] : cell?.(s) ?? [value(s)];
    return element('td', {className: style}, ...content);
  });
  return element('tr', {tabIndex: 0, onclick: () => pickRow(s), onkeydown: moveByKey}, ...cells);
}

function showList() {
  listed = suggestions.filter(isListed).sort(compare);
  const isNarrowed = listed.length < suggestions.length;
  const table = tables.get(selection.listedTable);
  byId('list-title').textContent = (isNarrowed ? `${number(listed.length)} of ` : '') +
      counted(suggestions.length, 'suggestion') + (table ? `, around ${table.name}` : '');
  byId('reset').hidden = !isNarrowed;
  byId('status').value = selection.status;
  byId('rows').replaceChildren(...listed.slice(0, kMaxRows).map(rowFor));
  byId('list-end').textContent = listed.length > kMaxRows ?
      `These are the first ${number(kMaxRows)}. Filter or sort to see others.` :
      '';
  columns.forEach((column, place) => {
    const direction = order.sign > 0 ? 'ascending' : 'descending';
    byId('headings').children[place].ariaSort = column === order.column ? direction : 'none';
  });
  markRow();
}

// The evidence is always that of a listed row.
function filterList() {
  showList();
  if (listed.includes(selection.suggestion)) return;
  if (listed.length === 0 || selection.table === 'all') {
    select({suggestion: listed[0] ?? null});
  } else {
    pickRow(listed[0]);
  }
}

function markRow() {
  const view = byId('rows').closest('.scroller');
  [...byId('rows').children].forEach((row, place) => {
    row.ariaCurrent = listed[place] === selection.suggestion;
    if (listed[place] !== selection.suggestion) return;
    const highest = row.offsetTop - byId('headings').offsetHeight;
    const lowest = row.offsetTop + row.offsetHeight - view.clientHeight;
    view.scrollTop = Math.min(Math.max(view.scrollTop, lowest), highest);
  });
}

for (const column of columns) {
  const onclick = () => {
    order = {column, sign: order.column === column ? -order.sign : column.sign ?? 1};
    showList();
    byId('rows').closest('.scroller').scrollTop = 0;
  };
  byId('headings')
      .append(element(
          'th', {className: column.style ?? ''}, element('button', {onclick}, column.title)));
}
for (const [field, values] of [
         ['confidence', ['high', 'medium', 'low']], ['status', Object.keys(statuses)]]) {
  for (const value of values.filter(each => suggestions.some(s => s[field] === each))) {
    byId(field).append(element('option', {value}, inWords(value)));
  }
}
byId('filter').oninput = byId('confidence').onchange = filterList;
byId('status').onchange = ({target}) => select({status: target.value});
byId('reset').onclick = () => {
  byId('filter').value = byId('confidence').value = '';
  if (isSeenAtAGlance) pickTable('all');
  select({status: '', listedTable: 'all'});
  filterList();
};
onSelect(['listedTable', 'status'], filterList);
onSelect(['suggestion'], markRow);
showList();
