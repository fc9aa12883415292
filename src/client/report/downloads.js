// What a review gives: a file of decisions, and a script for the keys that are accepted.
/* global byId, counted, data, decisionOn, draftOn, minute, relationships, title */

const fileName = ending =>
    `${data.summary.database.replace(/[^\p{L}\p{N}_]+/gu, '_') || 'spind'}-${ending}`;
const decidedHere = () => relationships.filter(draftOn);
const accepted = () =>
    relationships.filter(key => decisionOn(key) === 'accepted' && data.plans[key.id]);

// Only those made here: the others may have changed since the report was written.
function decisionsFile() {
  const lines = decidedHere().map(key => {
    const {decision, note} = draftOn(key);
    const remark = note === null ? '' : `, "note" : ${JSON.stringify(note)}`;
    return `${key.identity.slice(0, -1)}, "decision" : "${decision}"${remark}}\n`;
  });
  return data.headings.decisions + lines.sort().join('');
}

// "^" also matches after a carriage return, which ends a comment too.
const asComment = text => text.trimEnd().replace(/^/gm, '-- ');

function script() {
  const parts = accepted().map(key => {
    const plan = data.plans[key.id].trimEnd();
    return `${asComment(`${key.id}: ${title(key).text}`)}\n` +
        (key.held_back ? asComment(`Not run, because ${key.held_back}.\n${plan}`) : plan);
  });
  const heading = asComment(`The accepted foreign keys of ${data.summary.database}, as planned at ${
      minute(data.summary.written_at)}.\nRead them, then run this with autocommit on.`);
  return `${data.headings.script}${
          [heading + '\nSET client_min_messages = warning;', ...parts].join('\n\n\n')}\n`;
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], {type: 'application/octet-stream'}));
  Object.assign(document.createElement('a'), {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

byId('open-downloads').onclick = () => {
  const made = decidedHere().length;
  const held = accepted().filter(key => key.held_back).length;
  const live = accepted().length - held;
  byId('decisions-text').textContent = made === 0 ?
      'You have decided nothing in this page yet.' :
      `Only this browser has the ${counted(made, 'decision')} made here. To store them:`;
  byId('script-text').textContent = [
    live > 0 ? `It adds ${counted(live, 'accepted key')}.` : 'No accepted key can be added now.',
    held > 0 && `It has ${counted(held, 'plan')} only as comments, with the reason.`,
    live > 0 && 'Read it, then run:',
  ].filter(Boolean).join(' ');
  byId('decisions-command').textContent = `spind import ${fileName('decisions.txt')}`;
  byId('script-command').textContent = `psql -v ON_ERROR_STOP=1 -f ${fileName('keys.sql')}`;
  byId('decisions-command').hidden = byId('download-decisions').disabled = made === 0;
  byId('script-command').hidden = live === 0;
  byId('download-script').disabled = live + held === 0;
  byId('downloads').showModal();
};
byId('download-decisions').onclick = () => download(fileName('decisions.txt'), decisionsFile());
byId('download-script').onclick = () => download(fileName('keys.sql'), script());
