// The keys that work in the list and the details.  The diagram has its own.
/* global byId, decide, focusList, isGrouped, isNarrow, lines, membersOf, chooseLine, undo, unfold,
   update, view */

function stepBy(rows) {
  chooseLine(lines.indexOf(view.chosen) + rows);
  if (!byId('list').inert) focusList();
}

// Goes on to the next that it has not just decided.
function decideAndGoOn(decision) {
  const item = view.chosen;
  if (!item || !decide(membersOf(item), decision) || !lines.includes(item)) return;
  const place = lines.indexOf(item);
  const isUnfolded = item.members && lines[place + 1]?.entry === item;
  stepBy(isUnfolded ? 1 + item.members.length : 1);
}

function fold() {
  const entry = view.chosen.members ? view.chosen : isGrouped(view.chosen) && view.chosen.entry;
  if (!entry) return;
  update({chosen: entry});
  unfold(entry, false);
}

function openDetail(part) {
  update({isOpen: true});
  byId(part).focus();
}

const anywhere = {
  'j': () => stepBy(1),
  'k': () => stepBy(-1),
  'a': () => decideAndGoOn('accepted'),
  'r': () => decideAndGoOn('rejected'),
  'u': () => view.chosen && decide(membersOf(view.chosen), null),
  'n': () => openDetail(byId('note').disabled ? 'accept' : 'note'),
  'z': undo,
  '/': () => byId('filter-text').focus(),
  'Escape': () => view.isOpen && isNarrow.matches ? byId('back').click() : focusList(),
};
const inRows = {
  ArrowDown: anywhere.j,
  ArrowUp: anywhere.k,
  PageDown: () => stepBy(10),
  PageUp: () => stepBy(-10),
  Home: () => stepBy(-Infinity),
  End: () => stepBy(Infinity),
  ArrowRight: () => view.chosen.members && unfold(view.chosen, true),
  ArrowLeft: fold,
  Enter: () => openDetail('detail'),
};
// Leaving the note saves it.
const leaveField = () => (byId('list').inert ? byId('detail').focus() : focusList());
const inFields = {
  'note': {Enter: leaveField, Escape: leaveField},
  'filter-text': {Enter: leaveField, ArrowDown: leaveField},
};

document.onkeydown = event => {
  const {key, target, ctrlKey, metaKey, altKey, isComposing} = event;
  if (ctrlKey || metaKey || altKey || isComposing || byId('downloads').open) return;
  const action = target.matches('input, select') ?
      inFields[target.id]?.[key] :
      (byId('rows').contains(target) && inRows[key]) || anywhere[key];
  if (!action) return;
  event.preventDefault();
  action();
};
