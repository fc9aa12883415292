// The decisions made in the page.  The browser keeps them, for each database apart, until a later
// report shows that they are stored.
/* exported decisionOn, noteOn, decide, annotate, undo, loadDrafts, isDecidable */
/* global byId, counted, data, relationships, title, update, view */

const storageKey = `spind decisions ${data.summary.database_id}`;

// By address: {decision, note, over}.  `over` is what was stored when it was made.
let drafts = new Map();
let isKept = true;
// For each step that can be undone, the drafts that it replaced.
const steps = [];
let toastTimer;

const storedState = key => JSON.stringify([key.decision, key.note]);
const isDecidable = key => key.identity !== null && key.id !== null && key.state !== 'enforced';
// A relationship that was declared by hand is accepted too.
const storedDecision = key => key.decision === 'declared' ? 'accepted' : key.decision;
const isStored = (key, draft) => draft.decision === storedDecision(key) && draft.note === key.note;

function draftOn(key) {
  const draft = drafts.get(key.address);
  return isDecidable(key) && draft?.over === storedState(key) ? draft : null;
}
const decisionOn = key => draftOn(key)?.decision ?? storedDecision(key);
const noteOn = key => (draftOn(key) ?? key).note;
const conflicts = () => relationships.filter(
    key => drafts.has(key.address) && !draftOn(key) && (isDecidable(key) || key.decision !== null));

function read() {
  try {
    if (isKept) drafts = new Map(JSON.parse(localStorage.getItem(storageKey) ?? '[]'));
  } catch {
    // The next write shows whether the browser refuses, or the entry was only damaged.
  }
}

// `changes` has a draft, or nothing, for each address.  Another tab may have written meanwhile.
function write(changes) {
  read();
  const before = changes.map(([address]) => [address, drafts.get(address)]);
  for (const [address, draft] of changes) {
    if (draft)
      drafts.set(address, draft);
    else
      drafts.delete(address);
  }
  try {
    if (changes.length > 0) localStorage.setItem(storageKey, JSON.stringify([...drafts]));
  } catch {
    isKept = false;
  }
  byId('unsaved').hidden = isKept;
  showConflicts();
  update({revision: view.revision + 1});
  return before;
}

function announce(text, canUndo) {
  byId('said').textContent = text;
  byId('undo').hidden = !canUndo;
  byId('toast').className = 'shown';
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => {
    byId('toast').className = '';
    byId('undo').hidden = true;
  }, 8000);
}

function step(keys, draftFor, done) {
  steps.push(write(keys.map(key => {
    const draft = draftFor(key);
    return [key.address, draft && !isStored(key, draft) && {...draft, over: storedState(key)}];
  })));
  const what = keys.length === 1 ? title(keys[0]).text : counted(keys.length, 'suggestion');
  announce(`${done} ${what}.`, true);
}

// A null takes back what was decided here.  Returns whether there was anything to decide.
function decide(keys, decision) {
  const affected = keys.filter(decision ? isDecidable : draftOn);
  if (affected.length === 0) {
    announce('Nothing here can be changed that way. The details say why.', false);
    return false;
  }
  // A note gives the reason for a decision, and would be wrong for its opposite.
  const draftFor = key =>
      decision && {decision, note: decisionOn(key) === decision ? noteOn(key) : null};
  step(affected, draftFor, {accepted: 'Accepted', rejected: 'Rejected'}[decision] ?? 'Took back');
  return true;
}

function annotate(keys, text) {
  const note = text.replaceAll('\0', '').trim() || null;
  const affected = keys.filter(key => isDecidable(key) && decisionOn(key));
  step(affected, key => ({decision: decisionOn(key), note}), 'Saved the note on');
}

function undo() {
  const before = steps.pop();
  if (before) write(before);
  announce(before ? 'Undone.' : 'There is nothing to undo.', steps.length > 0);
}

function showConflicts() {
  const keys = conflicts();
  const named = keys.slice(0, 3).map(key => `${title(key).text} is ${key.decision ?? 'undecided'}`);
  byId('conflicts').hidden = keys.length === 0;
  byId('keep-mine').hidden = !keys.some(isDecidable);
  byId('conflict-text').textContent =
      `This report has other stored decisions than when you decided on ${
          counted(keys.length, 'suggestion')} here, so yours are set aside: ${named.join('; ')}${
          keys.length > 3 ? '; …' : '.'}`;
}

function loadDrafts() {
  read();
  const isImported = key => drafts.has(key.address) && isStored(key, drafts.get(key.address));
  write(relationships.filter(isImported).map(key => [key.address, null]));
}

byId('undo').onclick = undo;
byId('keep-stored').onclick = () => step(conflicts(), () => null, 'Kept what is stored for');
byId('keep-mine').onclick = () =>
    step(conflicts().filter(isDecidable), key => drafts.get(key.address), 'Used your decision on');
window.onstorage = () => write([]);
window.onbeforeunload = event => {
  if (!isKept && drafts.size > 0) event.preventDefault();
};
