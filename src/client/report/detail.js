// The chosen key or entry: its decision, its evidence and its plan.
/* global annotate, byId, commonDecision, counted, data, decisionOn, distinct, draftOn, element,
   focusList, inWords, isDecidable, isNarrow, membersOf, minute, noteOn, number, onUpdate,
   orphansOverTime, percent, pill, quiet, states, sum, title, toggleDecision, update, view */

const kMostMembersNamed = 60;

const section = (heading, ...content) => [element('h3', {}, heading), ...content];
const bullets = items =>
    element('ul', {}, ...items.map(item => element('li', {}, ...[item].flat())));
const code = text => element('code', {}, text);

function showFacts(item) {
  const keys = membersOf(item);
  const total = field => sum(keys, field) > 0 && number(sum(keys, field));
  const facts = [
    ['id', item.id],
    ['confidence', item.confidence],
    ['score', item.score?.toFixed(2)],
    ['coverage', typeof item.coverage === 'number' && percent(item.coverage)],
    ['orphans', keys[0].orphan_rows !== null && number(sum(keys, 'orphan_rows'))],
    ['placeholders', total('placeholder_rows')],
    ['deleted orphans', total('deleted_orphan_rows')],
  ];
  const asFact = ([name, value]) =>
      element('div', {}, element('dt', {}, name), element('dd', {}, value));
  byId('facts').replaceChildren(...facts.filter(([, value]) => value).map(asFact));
}

function changesOf({changes}) {
  const describe = ({change, orphans_before, orphans_now, note, counted_at}) => {
    const counts = change.endsWith('_orphans') && orphans_before !== null && orphans_now !== null ?
        `, from ${number(orphans_before)} to ${number(orphans_now)}` :
        '';
    return [
      `${inWords(change)}${counts}${note ? `: ${note}` : ''} `, quiet(`(${minute(counted_at)})`)
    ];
  };
  return changes.length > 0 ? section('What changed', bullets(changes.map(describe))) : [];
}

function evidenceOf(key) {
  const whyUnranked = key.decision === null ?
      'an earlier run suggested it; the newest found too many rows with no parent to do so' :
      `it was ${key.decision}, and the newest run did not rank it`;
  return section('Evidence', bullets(key.label === null ? [whyUnranked] : key.reasons));
}

function valuesOf(key) {
  if (!(key.orphan_rows > 0 || key.placeholder_rows > 0 || key.deleted_orphan_rows > 0)) return [];
  const {values, failure} = data.values[key.id] ?? {};
  const command = code(`spind orphans ${key.id}${key.orphan_rows > 0 ? '' : ' --all-rows'}`);
  const remark = (...words) => element('p', {className: 'quiet'}, ...words);
  if (!values) {
    const why = !data.summary.has_values ?
        ['A report has them only with ', code('--values'), '. '] :
        [failure ? `They could not be read: ${failure}. ` :
                   'Only the most urgent keys have them. '];
    return section('Orphan values', remark(...why, command, ' lists them.'));
  }
  const row = (tag, ...cells) => element('tr', {}, ...cells.map(cell => element(tag, {}, cell)));
  const rows =
      values.map(({value, rows, kind}) => row('td', code(value), number(rows), inWords(kind)));
  return section(
      'Orphan values',
      element('table', {id: 'values'}, row('th', 'Value', 'Rows', 'Kind'), ...rows),
      remark('The commonest come first. ', command, ' lists them as they are now.'));
}

function partsOf({members, selector}) {
  const part = key =>
      [element(
           'a', {href: `#${key.address}`},
           selector ? `${key.ref_name}, where ${key.condition}` : key.dep_schema),
       ' ', pill(key.state), ' ', quiet([
         key.orphan_rows > 0 && counted(key.orphan_rows, 'orphan'), decisionOn(key)
       ].filter(Boolean).join(', '))];
  const some = keys => bullets([
    ...keys.slice(0, kMostMembersNamed).map(part),
    ...keys.length > kMostMembersNamed ? [`and ${keys.length - kMostMembersNamed} more`] : []
  ]);
  const [differing, alike] = [true, undefined].map(flag => members.filter(k => k.differs === flag));
  return [
    ...differing.length > 0 ? section('Those that differ', some(differing)) : [],
    ...alike.length > 0 ? section(selector ? 'Targets' : 'Schemas', some(alike)) : [],
  ];
}

function showSections() {
  const item = view.chosen;
  const isCurrent = !['rejected', 'gone', 'enforced'].includes(item.state);
  byId('sections').replaceChildren(...item.members ? partsOf(item) : [
    ...changesOf(item),
    ...isCurrent ? [...evidenceOf(item), ...valuesOf(item)] : [],
    ...item.history.length > 0 ? section('Orphans over time', orphansOverTime(item.history)) : [],
  ]);
}

function whereDecided(keys) {
  const [key] = keys;
  if (keys.some(draftOn)) return ['Kept in this browser until you download and import it.'];
  if (keys.length > 1) return [];
  if (key.decision !== null && key.id !== null) {
    const note = !isDecidable(key) && key.note ? ` Note: ${key.note}` : '';
    return [
      `Stored as ${key.decision}${
          key.decided_by ? ` by ${key.decided_by}` : ''}. To take it back, run `,
      code(`spind retract ${key.id}`), `.${note}`
    ];
  }
  return key.identity === null && data.plans[key.id] ?
      ['Its names are not in UTF-8, so decide with ', code(`spind accept ${key.id}`), '.'] :
      [];
}

function showDecision() {
  const keys = membersOf(view.chosen);
  const common = commonDecision(keys);
  const notes = distinct(keys, noteOn);
  const all = keys.length > 1 ? ` all ${keys.length}` : '';
  byId('decide').hidden = !keys.some(isDecidable);
  Object.assign(byId('accept'), {textContent: `Accept${all}`, ariaPressed: common === 'accepted'});
  Object.assign(byId('reject'), {textContent: `Reject${all}`, ariaPressed: common === 'rejected'});
  Object.assign(byId('note'), {
    value: notes.length === 1 ? notes[0] ?? '' : '',
    disabled: common === null,
    placeholder: common === null ? 'Note, once decided' : 'Add a note',
    onchange: ({target}) => annotate(keys, target.value),
  });
  byId('decided').replaceChildren(...whereDecided(keys));
}

function showPlan({id, status, held_back}) {
  const plan = data.plans[id];
  byId('plan-section').hidden = !plan;
  if (!plan) return;
  byId('plan-title').textContent = status === 'monitor_only' ? 'Query that checks it' : 'Plan';
  byId('held-back').textContent =
      held_back ? `The downloaded script has this only as a comment, because ${held_back}.` : '';
  byId('plan').replaceChildren(...plan.split(/(?<=\n)/).map(
      line => element('span', {className: line.startsWith('--') ? 'quiet' : ''}, line)));
  byId('copy').textContent = 'Copy';
}

function adviceOn(item) {
  if (!item.members) {
    const more = item.state === 'guess' ? ` Its status is “${inWords(item.status)}”.` : '';
    return [pill(item.state), ' ', states[item.state] + more];
  }
  const what = item.selector ? `The parent depends on ${item.selector}.` :
                               `The same key is in ${item.schemas.length} schemas.`;
  return [`${what} Decide on all that are listed, or pick one.`];
}

function showDetail() {
  const item = view.chosen;
  byId('chosen').hidden = !item;
  byId('no-detail').hidden = Boolean(item);
  if (!item) return;
  const {dep, columns, ref, ref_columns, remark} = title(item);
  byId('detail').scrollTop = 0;
  byId('detail-title')
      .replaceChildren(element(
          'a', {href: `#${item.address}`, title: 'Its address, in this and any later report'},
          `${dep} ${columns}\n→ ${ref} ${ref_columns}\n${remark}`.trim()));
  byId('advice').replaceChildren(...adviceOn(item));
  showDecision();
  showFacts(item);
  showSections();
  showPlan(item);
}

// On a narrow screen the details cover the rest, which must then take no focus.
function showCover() {
  const covers = view.isOpen && isNarrow.matches;
  const covered = document.body.classList.contains('covered');
  document.body.classList.toggle('covered', covers);
  for (const part of document.querySelectorAll('header, #notices, #summary, #list, #map')) {
    part.inert = covers;
  }
  if (covers)
    byId('detail').focus();
  else if (covered)
    focusList();
}

byId('accept').onclick = () => toggleDecision(membersOf(view.chosen), 'accepted');
byId('reject').onclick = () => toggleDecision(membersOf(view.chosen), 'rejected');
byId('back').onclick = () => history.state?.covers ? history.back() : update({isOpen: false});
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
isNarrow.addEventListener('change', showCover);
onUpdate(['isOpen'], showCover);
onUpdate(['chosen', 'filters'], showDetail);
onUpdate(['revision'], () => {
  if (!view.chosen) return;
  showDecision();
  if (view.chosen.members) showSections();
});
