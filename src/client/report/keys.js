// The relationships: their names, how they stand, and the entries that they form.
/* exported relationships, listable, entries, membersOf, states, changeKinds, inWords, title,
   urgencyOf, pill, isOfTable */
/* global data, element */

// In the order of the summary.
const states = {
  broken: 'It used to hold, or should, and rows have lost their parents.',
  needs_cleanup: 'Some rows have no parent. Repair them before the constraint is validated.',
  ready: 'Every row has a parent, and the constraint can be added.',
  not_validated: 'A constraint checks new rows, but the old ones were never validated.',
  blocked: 'A change of type, a unique index or a privilege must come first.',
  monitor_only: 'No constraint can enforce this. Accept it, and spind check watches it.',
  guess: 'The values may match by chance. Accept it only if you know that it is meant.',
  rejected: 'It is no longer suggested.',
  gone: 'The newest run does not list it.',
  enforced: 'A valid constraint enforces it.',
};
const changeKinds = ['more_orphans', 'not_checked', 'new', 'gone', 'fewer_orphans'];

const inWords = word => word.replace('_', ' ');
const pill = state => element('span', {className: `pill ${state}`}, inWords(state));

// What a rejected or vanished relationship lacks.
const blank = {
  changes: [],
  history: [],
  reasons: [],
  confidence: null,
  coverage: null,
  decision: null,
  identity: null,
  note: null,
  orphan_rows: null,
  score: null,
};
const relationships = [...data.keys, ...data.former].map(key => ({...blank, ...key}));

function stateOf(key) {
  if (key.is_broken) return 'broken';
  const isSettled = key.decision !== null || ['enforced', 'not_validated'].includes(key.status);
  return key.confidence === 'low' && !isSettled ? 'guess' : key.status;
}

// The slashes and other marks between the names are the only ones that are not escaped.
const escaped = name => encodeURIComponent(name).replace(
    /[.'()*!]/g, mark => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

// Made of names alone, as ids differ between the copies of a database.
const addressOf =
    key => [...['dep', 'ref'].flatMap(
                side =>
                    [`${escaped(key[`${side}_schema`])}.${escaped(key[`${side}_table`])}`,
                     key[`${side}_columns`].map(escaped).join(',')]),
            ...key.condition === null ? [] : [escaped(key.condition)]]
               .join('/');

const hasOneSchema = new Set(relationships.flatMap(k => [k.dep_schema, k.ref_schema])).size <= 1;
for (const key of relationships) {
  key.state = stateOf(key);
  key.address = addressOf(key);
  for (const side of ['dep', 'ref']) {
    key[`${side}_name`] = (hasOneSchema ? '' : `${key[`${side}_schema`]}.`) + key[`${side}_table`];
  }
}

// An enforced key is in the list only while it is news.
const listable = relationships.filter(key => key.state !== 'enforced' || key.changes.length > 0);

// A polymorphic column, or one key in the schemas of many tenants.  `members` are those of `all`
// that pass the filters.
const entries = data.entries.map(({members, differing, schemas, selector}) => {
  const all = members.map(place => relationships[place]);
  const entry = {all, members: all, schemas, selector, address: `${all[0].address}/+`};
  for (const key of all) key.entry = entry;
  for (const place of differing) all[place].differs = true;
  return entry;
});
const membersOf = item => item.members ?? [item];

// The less, the sooner it needs a look.  Decisions made in the page leave it alone, so that no row
// moves from under the pointer.
function urgencyOf(key) {
  const place = Object.keys(states).indexOf(key.state);
  const kinds = key.changes.map(({change}) => change);
  if (key.state === 'broken') return 0;
  if (place >= Object.keys(states).indexOf('guess')) return 10 + place;
  if (kinds.includes('more_orphans') || kinds.includes('not_checked')) return 1;
  return key.orphan_rows > 0 && key.state !== 'monitor_only' ? 2 : 2 + place;
}

const isOfTable = (key, name) => ['dep', 'ref'].some(
    side => [key[`${side}_table`], `${key[`${side}_schema`]}.${key[`${side}_table`]}`].includes(
        name));

// The words for a key or an entry: {dep, columns, ref, ref_columns, remark, text}.
function title(item) {
  const key = membersOf(item)[0];
  const isShared = item.schemas?.length > 1;
  const name = (each, side) => isShared && each[`${side}_schema`] === each.dep_schema ?
      `*.${each[`${side}_table`]}` :
      each[`${side}_name`];
  const words = {
    dep: name(key, 'dep'),
    columns: `(${key.dep_columns.join(', ')})`,
    ref: name(key, 'ref'),
    ref_columns: `(${key.ref_columns.join(', ')})`,
    remark: key.condition === null ? '' : `WHERE ${key.condition}`,
  };
  if (item.selector) {
    const parents = [...new Set(item.members.map(each => name(each, 'ref')))];
    words.ref = parents.slice(0, 2).join(', ');
    words.ref_columns = parents.length > 2 ? `and ${parents.length - 2} more` : '';
    words.remark = `by ${item.selector}`;
  }
  const {dep, columns, ref, ref_columns, remark} = words;
  return {...words, text: [dep, columns, '→', ref, ref_columns, remark].filter(Boolean).join(' ')};
}
