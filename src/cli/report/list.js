// The list of suggestions, and the evidence for the chosen one.

const side = (name, columns) => `${name} (${columns.join(', ')})`;
const dependent = s =>
    side(s.dep_name, s.dep_columns) + (s.condition === null ? '' : ` WHERE ${s.condition}`);
const referenced = s => side(s.ref_name, s.ref_columns);
const inWords = status => status.replace('_', ' ');
// Rounds down, so that 100% means every row.
const percent = share => `${Math.floor(share * 10000 + 1e-9) / 100}%`;

const columns = [
  {title: 'Id', value: s => s.id, style: () => 'number'},
  {title: 'Dependent', value: dependent, style: () => 'name'},
  {title: 'Referenced', value: referenced, style: () => 'name'},
  {title: 'Confidence', value: s => s.score, text: s => `${s.confidence} ${s.score.toFixed(2)}`},
  {
    title: 'Coverage',
    value: s => s.coverage,
    text: s => percent(s.coverage),
    style: () => 'number'
  },
  {
    title: 'Orphans',
    value: s => s.orphan_rows,
    text: s => number(s.orphan_rows),
    style: () => 'number'
  },
  {title: 'Status', value: s => inWords(s.status), style: s => s.status},
];
const order = {
  column: columns[3],
  sign: -1
};

function isListed(s) {
  return (!listsOneTable || [s.dep, s.ref].includes(selection.table)) &&
      ['', s.confidence].includes(byId('confidence').value) &&
      ['', s.status].includes(byId('status').value) &&
      matches(`${dependent(s)} ${referenced(s)}`, byId('filter').value);
}

function compare(a, b) {
  const [x, y] = [a, b].map(order.column.value);
  return order.sign * (typeof x === 'string' ? x.localeCompare(y) : x - y);
}

// Picking a table narrows the list.  Picking a row moves the diagram, and leaves the list alone.
let listsOneTable = false;

function pickRow(suggestion) {
  const isInView = [suggestion.dep, suggestion.ref].includes(selection.table) ||
      (selection.table === 'all' && firstTable(suggestion) === 'all');
  select(isInView ? {suggestion} : {suggestion, table: suggestion.dep});
  centreOn(byId(`s${suggestion.id}`));
}

function rowFor(s) {
  const cells = columns.map(
      column =>
          element('td', {className: column.style?.(s) ?? ''}, (column.text ?? column.value)(s)));
  const onkeydown = event => event.key === 'Enter' && pickRow(s);
  return element(
      'tr', {id: `row${s.id}`, tabIndex: 0, onclick: () => pickRow(s), onkeydown}, ...cells);
}

function showList() {
  const listed = suggestions.filter(isListed).sort(compare);
  byId('list-title').textContent =
      (listed.length < suggestions.length ? `${number(listed.length)} of ` : '') +
      counted(suggestions.length, 'suggestion') +
      (listsOneTable ? `, around ${tables.get(selection.table).name}` : '');
  byId('rows').replaceChildren(...listed.map(rowFor));
  columns.forEach((column, place) => {
    const direction = order.sign > 0 ? 'ascending' : 'descending';
    byId('headings').children[place].ariaSort = column === order.column ? direction : 'none';
  });
  markRow();
  return listed;
}

function markRow() {
  for (const row of byId('rows').children) {
    row.setAttribute('aria-current', row.id === `row${selection.suggestion?.id}`);
  }
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// `counts` are in order of time.
function historyChart(counts) {
  if (counts.length < 2) {
    return element('p', {className: 'quiet'}, 'A chart needs a second run or check.');
  }
  const [left, right, top, bottom] = [50, 312, 8, 66];
  const most = Math.max(1, ...counts.map(count => count.orphans));
  const [first, last] = [counts[0].at, counts.at(-1).at];
  const span = Math.max(1, Date.parse(last) - Date.parse(first));
  const x = count => left + (right - left) * (Date.parse(count.at) - Date.parse(first)) / span;
  const y = count => bottom - (bottom - top) * count.orphans / most;
  const label = (x, y, anchor, text) => shape('text', {x, y, 'text-anchor': anchor}, text);
  const inBrief = most.toLocaleString('en', most < 100000 ? {} : {notation: 'compact'});
  const described = `From ${counts[0].orphans} to ${counts.at(-1).orphans} orphans`;
  return shape(
      'svg', {viewBox: '0 0 320 84', role: 'img', 'aria-label': described},
      ...[top, bottom].map(y => shape('line', {x1: left, x2: right, y1: y, y2: y})),
      label(left - 6, top + 4, 'end', inBrief), label(left - 6, bottom + 3, 'end', '0'),
      label(left, 81, 'start', minute(first)), label(right, 81, 'end', minute(last)),
      shape('polyline', {points: counts.map(count => `${x(count)},${y(count)}`).join(' ')}),
      ...counts.map(
          count => shape(
              'circle', {cx: x(count), cy: y(count), r: 2.5},
              shape('title', {}, `${minute(count.at)}: ${counted(count.orphans, 'orphan')}`))));
}

function showDetail(s) {
  byId('detail').hidden = !s;
  if (!s) return;
  byId('detail-title').textContent = `${dependent(s)} → ${referenced(s)}`;
  byId('detail-counts').textContent = [
    `Suggestion ${s.id}`, s.decision, inWords(s.status), counted(s.orphan_rows, 'orphan'),
    s.placeholder_rows && counted(s.placeholder_rows, 'placeholder')
  ].filter(Boolean).join(' · ');
  byId('reasons').replaceChildren(...s.reasons.map(reason => element('li', {}, reason)));
  byId('history').replaceChildren(historyChart(s.history));
  const lines = data.plans[s.id].split(/(?<=\n)/);
  byId('plan').replaceChildren(...lines.map(
      line => element('span', {className: line.startsWith('--') ? 'quiet' : ''}, line)));
  byId('copy').textContent = 'Copy';
}

// A page that came over plain HTTP has no clipboard, so the plan is selected too.
byId('copy').onclick = async () => {
  getSelection().selectAllChildren(byId('plan'));
  try {
    await navigator.clipboard.writeText(byId('plan').textContent);
    byId('copy').textContent = 'Copied';
  } catch {
    byId('copy').textContent = document.execCommand('copy') ? 'Copied' : 'Press Ctrl-C';
  }
};

for (const column of columns) {
  const onclick = () => {
    order.sign = order.column === column ? -order.sign : column.text ? -1 : 1;
    order.column = column;
    showList();
  };
  const className = ['Id', 'Coverage', 'Orphans'].includes(column.title) ? 'number' : '';
  byId('headings').append(element('th', {className}, element('button', {onclick}, column.title)));
}
for (const field of ['confidence', 'status']) {
  for (const value of new Set(suggestions.map(s => s[field]))) {
    byId(field).append(element('option', {value}, inWords(value)));
  }
  byId(field).onchange = showList;
}
byId('filter').oninput = showList;

document.addEventListener('selection', ({detail}) => {
  if (!('suggestion' in detail)) {
    listsOneTable = selection.table !== 'all';
    const listed = showList();
    if (listed.length > 0 && !listed.includes(selection.suggestion))
      select({suggestion: listed[0]});
  }
  markRow();
  showDetail(selection.suggestion);
});

// Open on the likely key that has the most orphans.
const worst = suggestions.filter(s => s.confidence !== 'low')
                  .reduce((a, b) => b.orphan_rows > a.orphan_rows ? b : a, suggestions[0]);
showList();
select({suggestion: worst, table: firstTable(worst)});
followAddress();
