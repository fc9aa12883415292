// Which keys are listed, and the controls that choose them.
/* exported passes, setFilters, noFilters */
/* global byId, decisionOn, draftOn, element, isOfTable, onUpdate, relationships, title, update,
   view */

// "state" and "change" are set in the summary.
const controls = ['text', 'table', 'confidence', 'only', 'decision'];
const noFilters = Object.fromEntries([...controls, 'state', 'change'].map(name => [name, '']));

// With every way to spell a column, such as shop.orders.customer_id.
function searchText(key) {
  const spellings = ['dep', 'ref'].flatMap(
      side => key[`${side}_columns`].map(
          column => `${key[`${side}_schema`]}.${key[`${side}_table`]}.${column}`));
  return [title(key).text, ...spellings].join(' ').replaceAll('"', '').toLowerCase();
}

function hasWords(key, query) {
  key.searchText ??= searchText(key);
  const words = query.replaceAll('"', '').toLowerCase().split(/\s+|->(?=\s)|[(),]/);
  return words.every(word => word === `${key.id}` || key.searchText.includes(word));
}

const hasOrphans = key => key.orphan_rows > 0 || key.deleted_orphan_rows > 0;
const tests = {
  text: hasWords,
  table: isOfTable,
  confidence: (key, level) => key.confidence === level,
  only: (key, kind) => ({
    orphans: hasOrphans(key),
    clean: key.orphan_rows === 0 && !hasOrphans(key),
    changed: key.changes.length > 0
  })[kind],
  decision: (key, wanted) =>
      wanted === 'here' ? draftOn(key) : (decisionOn(key) ?? 'undecided') === wanted,
  state: (key, state) => key.state === state,
  change: (key, kind) => key.changes.some(({change}) => change === kind),
};

// What is over and done with is listed only when it is asked for.
function passes(key) {
  const {state, change, only, decision} = view.filters;
  const isAskedFor = state || change || only === 'changed' || decision === 'rejected';
  return (isAskedFor || !['rejected', 'gone', 'enforced'].includes(key.state)) &&
      Object.entries(view.filters).every(([name, value]) => !value || tests[name](key, value));
}

const setFilters = wanted => update({filters: {...view.filters, ...wanted}});

const tableNames = new Set(relationships.flatMap(key => [key.dep_name, key.ref_name]));
for (const name of [...tableNames].sort((a, b) => a.localeCompare(b, 'en', {numeric: true}))) {
  byId('filter-table').append(element('option', {value: name}, name));
}
for (const name of controls) {
  byId(`filter-${name}`).oninput = ({target}) => setFilters({[name]: target.value});
}
byId('reset').onclick = () => {
  setFilters(noFilters);
  byId('rows').querySelector('[tabindex="0"]')?.focus();
};
onUpdate(['filters'], () => {
  const {table} = view.filters;
  // An address may name a table with its schema or without.
  if (table && !tableNames.has(table)) {
    tableNames.add(table);
    byId('filter-table').append(element('option', {value: table}, table));
  }
  for (const name of controls) {
    const control = byId(`filter-${name}`);
    if (control.value !== view.filters[name]) control.value = view.filters[name];
    control.classList.toggle('set', control.value !== '');
  }
  byId('reset').hidden = !Object.values(view.filters).some(Boolean);
});
