// The head of the page: where its data is from, the counts, and how far the review has come.
/* global byId, changeKinds, counted, data, decisionOn, draftOn, element, inWords, isDecidable,
   listable, minute, number, onUpdate, relationships, setFilters, states, tests, view */

function showOrigin({database, runs, version, written_at, has_values}) {
  const describe = run => `Run “${run.label}”, ${minute(run.finished_at)}: ` +
      `${counted(run.rows_read, 'row')} in ${counted(run.tables_read, 'table')}` +
      (run.tables_skipped > 0 ? `, ${number(run.tables_skipped)} more left out` : '');
  const enforced = relationships.filter(key => key.state === 'enforced').length;
  document.title = `Foreign keys of ${database}`;
  byId('database').textContent = database;
  byId('origin').textContent = [
    ...runs.slice(0, 1).map(describe),
    runs.length > 1 && counted(runs.length - 1, 'older run'),
    `${counted(enforced, 'key')} enforced`,
    `written by spind ${version}, ${minute(written_at)}`,
  ].filter(Boolean).join(' · ');
  byId('has-values').hidden = !has_values;
}

function captionOf(value, count) {
  if (value.endsWith('_orphans')) return `with ${inWords(value)}`;
  return value === 'guess' && count > 1 ? 'guesses' : inWords(value);
}

// Each count is a button that lists what it counts.
function chips(filter, values) {
  return values.flatMap(value => {
    const count = listable.filter(key => tests[filter](key, value)).length;
    if (count === 0) return [];
    const onclick = () =>
        setFilters({state: '', change: '', [filter]: view.filters[filter] === value ? '' : value});
    const button = element(
        'button', {className: value, title: states[value] ?? '', onclick},
        element('strong', {}, number(count)), ' ', captionOf(value, count));
    onUpdate(['filters'], () => button.ariaPressed = view.filters[filter] === value);
    return [button];
  });
}

showOrigin(data.summary);
byId('states').append(
    ...chips('state', Object.keys(states).filter(state => !['gone', 'enforced'].includes(state))));
{
  const changes = chips('change', changeKinds);
  const words = changes.length > 0 ? 'Since the last run:' : 'No change since the last run';
  if (changes.length > 0 || listable.some(key => key.history.length > 1)) {
    byId('changes').append(element('span', {className: 'quiet'}, words), ...changes);
  }
}
onUpdate(['revision'], () => {
  const open = listable.filter(isDecidable);
  const made = open.filter(draftOn).length;
  byId('progress').textContent =
      `${number(open.filter(decisionOn).length)} of ${number(open.length)} decided` +
      (made > 0 ? `, ${number(made)} to import` : '');
});
