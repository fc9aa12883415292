// The list: its order, its entries that fold, and deciding on all that it shows.
/* exported reveal, chooseLine, unfold, focusList, lines */
/* global byId, columns, commonDecision, counted, decide, decisionOn, draftOn, element, entries,
   isDecidable, listable, membersOf, noFilters, number, onUpdate, passes, setFilters,
   update, view */

// More rows at once would make typing in the filter lag.
const kRowsAtOnce = 300;

let order = {column: columns[3], sign: 1};
// The keys that pass the filters.  A decision leaves them alone, so a slip stays in sight.
let listed = [];
// The keys and entries that have a row, or would have one further down.
let lines = [];
let mostRows = kRowsAtOnce;
const unfolded = new Set();
const rowOf = new Map();

const collator = new Intl.Collator('en', {numeric: true});
function sorted(keys) {
  const ranks = new Map(keys.map(key => [key, order.column.rank(key)]));
  const orphans = key => key.state === 'guess' ? 0 : key.orphan_rows;
  return keys.sort((a, b) => {
    const [x, y] = [ranks.get(a), ranks.get(b)];
    return order.sign * (typeof x === 'string' ? collator.compare(x, y) : x - y) ||
        orphans(b) - orphans(a) || Math.round(b.score * 100) - Math.round(a.score * 100) ||
        collator.compare(a.address, b.address);
  });
}

const isGrouped = item => item.entry?.members.length > 1;

// A row is written anew only if it differs, as a click that ends on a new button would be lost.
function fill(row, item) {
  const decisions = membersOf(item).map(decisionOn).join();
  if (row.decisions === decisions) return;
  row.decisions = decisions;
  row.className = commonDecision(membersOf(item)) ?? '';
  row.replaceChildren(...columns.map(
      ({style, cell}) => element('td', {className: style, role: 'gridcell'}, ...cell(item))));
  if (!item.members) return;
  row.ariaExpanded = unfolded.has(item);
  const onclick = () => unfold(item, !unfolded.has(item));
  row.firstChild.prepend(
      element('button', {className: 'fold', tabIndex: -1, ariaLabel: 'Its parts', onclick}));
}

function rowFor(item) {
  const onclick = ({target}) => {
    update({chosen: item, isOpen: !target.closest('button')});
    if (!byId('list').inert) focusList();
  };
  const row =
      element('tr', {role: 'row', tabIndex: -1, ariaLevel: isGrouped(item) ? 2 : 1, onclick});
  fill(row, item);
  rowOf.set(item, row);
  return row;
}

function showRows() {
  const hadFocus = byId('rows').contains(document.activeElement);
  lines = [...new Set(listed.map(key => isGrouped(key) ? key.entry : key))].flatMap(
      item => [item, ...item.members && unfolded.has(item) ? item.members : []]);
  rowOf.clear();
  byId('rows').replaceChildren(...lines.slice(0, mostRows).map(rowFor));
  byId('more').hidden = lines.length <= mostRows;
  byId('more').textContent = `Show more (${number(lines.length - mostRows)} left)`;
  markRow();
  if (hadFocus) focusList();
}

function showList() {
  listed = sorted(listable.filter(passes));
  for (const entry of entries) entry.members = [];
  for (const key of listed) key.entry?.members.push(key);
  mostRows = kRowsAtOnce;
  showRows();
  byId('scroller').scrollTop = 0;
  const isNarrowed = Object.values(view.filters).some(Boolean);
  byId('list-title').textContent =
      isNarrowed ? `${number(listed.length)} found` : counted(listed.length, 'suggestion');
  byId('no-rows').hidden = listed.length > 0;
  byId('no-rows').textContent = isNarrowed ? 'Nothing passes these filters.' : 'No key is missing.';
  columns.forEach((column, place) => {
    const direction = order.sign > 0 ? 'ascending' : 'descending';
    byId('headings').children[place].ariaSort = column === order.column ? direction : null;
  });
  showBulk();
  // The details are those of a row.
  if (!rowOf.has(view.chosen)) update({chosen: lines[0] ?? null});
}

// The list is one stop for the Tab key.
function markRow() {
  const current = rowOf.get(view.chosen) ?? rowOf.get(view.chosen?.entry);
  const stop = current ?? byId('rows').firstChild;
  for (const row of rowOf.values()) {
    row.ariaSelected = row === current;
    row.tabIndex = row === stop ? 0 : -1;
  }
}

function focusList() {
  const row = byId('rows').querySelector('[tabindex="0"]');
  row?.focus({preventScroll: true});
  row?.scrollIntoView({block: 'nearest'});
}

function unfold(entry, isWanted) {
  if (isWanted)
    unfolded.add(entry);
  else
    unfolded.delete(entry);
  showRows();
}

function chooseLine(place) {
  const kept = Math.max(0, Math.min(place, lines.length - 1));
  if (kept >= mostRows) {
    mostRows = kept + kRowsAtOnce;
    showRows();
  }
  if (lines[kept]) update({chosen: lines[kept]});
  rowOf.get(view.chosen)?.scrollIntoView({block: 'nearest'});
}

// Chooses it, and changes the filters if they hide it.
function reveal(item) {
  const key = item.all?.[0] ?? item;
  if (listable.includes(key)) {
    const isListed = () => (item.all ?? [item]).every(each => listed.includes(each));
    if (!isListed()) setFilters(noFilters);
    if (!isListed()) setFilters({state: key.state});
    if (isGrouped(item)) unfold(item.entry, true);
    chooseLine(lines.indexOf(item));
  }
  update({chosen: item});
}

// In bulk, no decision is overturned.
const undecided = () => listed.filter(key => isDecidable(key) && !decisionOn(key));

// Guesses are accepted in bulk only where they were asked for.
function acceptable() {
  const {state, confidence} = view.filters;
  return undecided().filter(key => key.state !== 'guess' || state || confidence);
}

function showBulk() {
  const [likely, open, made] =
      [acceptable(), undecided(), listed.filter(draftOn)].map(keys => keys.length);
  const which = open === listed.length ? `all ${number(open)}` : `${number(open)} undecided`;
  const label = (id, textContent, count) =>
      Object.assign(byId(id), {textContent, hidden: count === 0});
  label('accept-all', `Accept ${likely < open ? `${number(likely)}, no guesses` : which}`, likely);
  label('reject-all', `Reject ${which}`, open);
  label('take-back-all', `Take back ${number(made)}`, made);
}

for (const column of columns) {
  const onclick = () => {
    order = {column, sign: order.column === column ? -order.sign : 1};
    showList();
  };
  byId('headings')
      .append(element(
          'th', {className: column.style, role: 'columnheader'},
          column.rank ? element('button', {onclick}, column.heading) : column.heading));
}
for (const [id, keys, decision] of [
         ['accept-all', acceptable, 'accepted'], ['reject-all', undecided, 'rejected'],
         ['take-back-all', () => listed, null]]) {
  byId(id).onclick = () => {
    decide(keys(), decision);
    byId('bulk').querySelector(':not([hidden])')?.focus();
  };
}
byId('more').onclick = () => {
  chooseLine(mostRows);
  focusList();
};
onUpdate(['filters'], showList);
onUpdate(['chosen'], markRow);
onUpdate(['revision'], () => {
  for (const [item, row] of rowOf) fill(row, item);
  showBulk();
});
