// The cells of the list, each for one key or for an entry's members.
/* exported columns, changeMarks, commonDecision, toggleDecision */
/* global counted, decide, decisionOn, draftOn, element, inWords, isDecidable, membersOf, number,
   pill, sum, title, urgencyOf */

const quiet = text => element('span', {className: 'quiet'}, text);
const distinct = (keys, valueOf) => [...new Set(keys.map(valueOf))];

// 'mixed' if they differ.
function commonDecision(keys) {
  const decisions = distinct(keys, decisionOn);
  return decisions.length > 1 ? 'mixed' : decisions[0];
}

// A second press takes it back.
function toggleDecision(keys, decision) {
  decide(keys, commonDecision(keys) === decision && keys.some(draftOn) ? null : decision);
}

function changeMarks(keys) {
  const changes = keys.flatMap(key => key.changes);
  return distinct(changes, ({change}) => change)
      .filter(kind => kind !== keys[0].state)
      .map(kind => {
        // A run and the check after it can both have one.
        const alike = changes.filter(({change}) => change === kind);
        const difference =
            number(Math.abs(sum(alike, 'orphans_now') - sum(alike, 'orphans_before')));
        const sign = {more_orphans: '▲', fewer_orphans: '▼'}[kind];
        return element(
            'span', {className: `change ${kind}`, title: inWords(kind)},
            sign ? `${sign}${difference}` : inWords(kind));
      });
}

function groupRemark({all, members, schemas, selector}) {
  const differing = members.filter(key => key.differs);
  const isOfTenants = !selector;
  const size = (members.length < all.length ? `${members.length} of ` : '') +
      counted(all.length, isOfTenants ? 'schema' : 'target') +
      (selector && schemas.length > 1 ? ` in ${schemas.length} schemas` : '');
  if (differing.length === 0 || differing.length === members.length) return size;
  const who = isOfTenants && differing.length <= 3 ?
      differing.map(key => key.dep_schema).join(', ') :
      differing.length;
  return `${size}; ${who} ${differing.length === 1 ? 'differs' : 'differ'}`;
}

function nameCell(item) {
  const {dep, columns, ref, ref_columns, remark} = title(item);
  return [
    element('span', {className: 'side'}, dep, ' ', quiet(columns)),
    ' ',
    element('span', {className: 'side'}, quiet('→ '), ref, ' ', quiet(ref_columns)),
    ...remark ? [' ', element('span', {className: 'side condition'}, remark)] : [],
    ...item.members ? [' ', element('span', {className: 'side size'}, groupRemark(item))] : [],
  ];
}

function orphansCell(item) {
  const keys = membersOf(item);
  const count = keys.every(key => key.orphan_rows === null) ? null : sum(keys, 'orphan_rows');
  const others = [['placeholder_rows', 'placeholder'], ['deleted_orphan_rows', 'deleted row']]
                     .filter(([field]) => sum(keys, field) > 0)
                     .map(([field, noun]) => `+ ${counted(sum(keys, field), noun)}`);
  return [
    ...changeMarks(keys),
    element(
        'span', {className: `count ${count ? '' : 'quiet'}`}, count === null ? '–' : number(count),
        element('span', {className: 'unit'}, count === 1 ? ' orphan' : ' orphans')),
    ...others.map(text => element('small', {className: 'quiet'}, text)),
  ];
}

function confidenceCell(item) {
  const levels = ['high', 'medium', 'low'].filter(
      level => membersOf(item).some(key => key.confidence === level));
  return [levels.length > 1 ? `${levels[0]}–${levels.at(-1)}` : levels[0] ?? '–'];
}

function decisionCell(item) {
  const keys = membersOf(item);
  if (!keys.some(isDecidable)) return [];
  const common = commonDecision(keys);
  const button = (decision, verb, mark) => element(
      'button', {
        className: decision,
        tabIndex: -1,
        title: verb,
        ariaLabel: verb,
        ariaPressed:
            common === decision || (keys.some(key => decisionOn(key) === decision) && 'mixed'),
        onclick: () => toggleDecision(keys, decision),
      },
      mark);
  return [button('accepted', 'Accept', '✓'), button('rejected', 'Reject', '✕')];
}

// `rank` sorts keys: the least first, until the heading is pressed again.  An entry's members are
// in that order, and it takes the place of its first.
const columns = [
  {heading: 'Relationship', style: 'name', cell: nameCell, rank: key => title(key).text},
  {heading: 'Confidence', style: 'confidence', cell: confidenceCell, rank: key => -key.score},
  {heading: 'Orphans', style: 'orphans', cell: orphansCell, rank: key => -key.orphan_rows},
  {
    heading: 'Status',
    style: 'status',
    cell:
        item => [pill(membersOf(item).reduce((a, b) => urgencyOf(b) < urgencyOf(a) ? b : a).state)],
    rank: urgencyOf
  },
  {heading: 'Decision', style: 'decision', cell: decisionCell},
];
