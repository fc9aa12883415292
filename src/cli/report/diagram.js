// The searchable list of tables, and the diagram of the chosen one.

// Below this scale names cannot be read, so a larger diagram scrolls until "Fit" is pressed.
const kMinReadableScale = 1;
const kMaxInitialScale = 1.35;
const kMaxTablesAtAGlance = 40;

const tables = new Map();
for (const key of data.keys) {
  for (const [oid, name] of new Map([[key.dep, key.dep_name], [key.ref, key.ref_name]])) {
    if (!tables.has(oid)) tables.set(oid, {oid, name, suggested: 0});
    if ('id' in key) ++tables.get(oid).suggested;
  }
}

const frame = byId('diagram');
let scale = 1;

function showTables() {
  const found = [...tables.values()]
                    .filter(table => matches(table.name, byId('table-search').value))
                    .sort((a, b) => a.name.localeCompare(b.name));
  const everything = {oid: 'all', name: 'All tables', suggested: suggestions.length};
  byId('tables').replaceChildren(...[everything, ...found].map(table => {
    const title = `${table.name}: ${counted(table.suggested, 'suggestion')}`;
    return element(
        'button', {value: table.oid, title, onclick: () => select({table: table.oid})},
        element('span', {className: 'name'}, table.name),
        element('span', {className: 'quiet'}, table.suggested || ''));
  }));
  if (found.length === 0)
    byId('tables').append(element('button', {disabled: true}, 'No match has a key'));
  markSelection();
}

function markSelection() {
  for (const button of byId('tables').children) {
    button.setAttribute('aria-current', button.value === selection.table);
  }
  const ids = [`t${selection.table}`, `s${selection.suggestion?.id}`];
  for (const part of frame.querySelectorAll('.node, .edge')) {
    part.classList.toggle('current', ids.includes(part.id));
  }
}

function fittingScale() {
  const box = frame.querySelector('svg')?.viewBox.baseVal;
  if (!box) return 1;
  const fit =
      Math.min((frame.clientWidth - 16) / box.width, (frame.clientHeight - 16) / box.height);
  return Math.min(fit, kMaxInitialScale);
}

// Keeps the middle of the view where it is.
function zoomTo(wanted) {
  const svg = frame.querySelector('svg');
  if (!svg) return;
  const x = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
  const y = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
  scale = Math.min(Math.max(wanted, 0.02), 4);
  svg.setAttribute('width', svg.viewBox.baseVal.width * scale);
  svg.setAttribute('height', svg.viewBox.baseVal.height * scale);
  frame.scrollTo(
      x * frame.scrollWidth - frame.clientWidth / 2,
      y * frame.scrollHeight - frame.clientHeight / 2);
}

function centreOn(part) {
  if (!part) return;
  const [inner, outer] = [part.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(
      inner.x + inner.width / 2 - outer.x - outer.width / 2,
      inner.y + inner.height / 2 - outer.y - outer.height / 2);
}

function whyNoDiagram() {
  if (data.keys.length === 0) return 'There are no declared or suggested keys.';
  if (Object.keys(data.diagrams).length > 0) return 'Too many keys for one diagram. Pick a table.';
  return 'No diagram: Graphviz could not be run when this report was written.';
}

function showDiagram() {
  const diagram = data.diagrams[selection.table];
  const table = tables.get(selection.table);
  const leftOut = diagram?.keys_left_out ? ` (${number(diagram.keys_left_out)} not drawn)` : '';
  byId('diagram-title').textContent =
      table ? `Around ${table.name}${leftOut}` : `${counted(tables.size, 'table')} with keys`;
  if (!diagram) {
    frame.replaceChildren(element('p', {className: 'quiet'}, whyNoDiagram()));
    return;
  }
  const svg = new DOMParser().parseFromString(diagram.svg, 'image/svg+xml').documentElement;
  // These tooltips would show OIDs.
  for (const title of svg.querySelectorAll('title')) title.remove();
  frame.replaceChildren(svg);
  zoomTo(Math.max(fittingScale(), kMinReadableScale));
  centreOn(byId(`t${selection.table}`));
}

// A large schema would be a tangle, so it opens on one table.
function firstTable(suggestion) {
  if (tables.size <= kMaxTablesAtAGlance) return 'all';
  return (suggestion ?? data.keys[0]).dep;
}

// report.html#orders opens on that table.
function followAddress() {
  const name = new URLSearchParams(`name=${location.hash.slice(1)}`).get('name');
  const table = [...tables.values()].find(known => known.name === name);
  if (table) select({table: table.oid});
}

window.onhashchange = followAddress;
frame.onclick = event => {
  const part = event.target.closest('.node, .edge');
  const suggestion = suggestions.find(s => `s${s.id}` === part?.id);
  if (suggestion) select({suggestion});
  if (part?.matches('.node')) select({table: part.id.slice(1)});
};
byId('table-search').oninput = showTables;
byId('table-search').onkeydown = event => {
  if (event.key === 'Enter') byId('tables').children[1].click();
};
byId('zoom-in').onclick = () => zoomTo(scale * 1.3);
byId('zoom-out').onclick = () => zoomTo(scale / 1.3);
byId('zoom-fit').onclick = () => zoomTo(fittingScale());
document.addEventListener('selection', ({detail}) => {
  if (detail.table) showDiagram();
  markSelection();
  if (detail.table) {
    const current = byId('tables').querySelector('[aria-current=true]');
    const list = byId('tables');
    const offset = (current?.offsetTop ?? 0) - list.offsetTop - list.scrollTop;
    if (offset < 0 || offset > list.clientHeight - 20) list.scrollTop += offset - 40;
  }
});
showTables();
