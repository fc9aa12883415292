// The diagram around the chosen key's table, or of all tables.
/* global byId, counted, data, decisionOn, element, inWords, isNarrow, isOfTable, membersOf,
   noFilters, number, onUpdate, relationships, reveal, setFilters, title, update, view */

// Below this scale names cannot be read, so a larger neighbourhood scrolls until "Fit" is pressed.
const kMinReadableScale = 0.85;
const kMaxInitialScale = 1.2;

const frame = byId('diagram');
const keyOf = edge => relationships[edge.id.slice(1)];
const tables = new Map(relationships.filter(key => key.dep)
                           .flatMap(key => [[key.dep, key.dep_name], [key.ref, key.ref_name]]));
// A table's id, or 'all'.
let middle = null;
let scale = 1;

function fittingScale() {
  const box = frame.querySelector('svg')?.viewBox.baseVal;
  if (!box) return 1;
  const fit =
      Math.min((frame.offsetWidth - 24) / box.width, (frame.offsetHeight - 24) / box.height);
  return Math.min(fit, kMaxInitialScale);
}

// Keeps a point of the screen where it is: by default, the middle of the view.
function zoomTo(wanted, {clientX, clientY} = {}) {
  const svg = frame.querySelector('svg');
  if (!svg || frame.offsetWidth === 0) return;
  const [port, before] = [frame, svg].map(part => part.getBoundingClientRect());
  const [x, y] = [clientX ?? port.x + port.width / 2, clientY ?? port.y + port.height / 2];
  scale = Math.min(Math.max(wanted, 0.02), 4);
  svg.setAttribute('width', svg.viewBox.baseVal.width * scale);
  svg.setAttribute('height', svg.viewBox.baseVal.height * scale);
  const after = svg.getBoundingClientRect();
  frame.scrollBy(
      after.x + (x - before.x) / before.width * after.width - x,
      after.y + (y - before.y) / before.height * after.height - y);
}

// Of a box that is too large, the head with its name is what counts.
function bringIntoView(part) {
  if (!part) return;
  const [inner, outer] = [part, frame].map(each => each.getBoundingClientRect());
  const shift = (start, end) => inner[start] >= outer[start] && inner[end] <= outer[end] ?
      0 :
      Math.min(
          (inner[start] + inner[end] - outer[start] - outer[end]) / 2,
          inner[start] - outer[start] - 8);
  frame.scrollBy(shift('left', 'right'), shift('top', 'bottom'));
}

function resetView() {
  zoomTo(Math.max(fittingScale(), middle === 'all' ? 0 : kMinReadableScale));
  bringIntoView(byId(`t${middle}`));
}

function makePickable(part, name) {
  part.querySelector('title').textContent = name;
  part.setAttribute('tabindex', -1);
  part.setAttribute('role', 'button');
}

// Graphviz drew only the shapes.  Its tooltips would show ids.
function dress(svg) {
  svg.querySelector('title').remove();
  for (const node of svg.querySelectorAll('.node')) {
    makePickable(node, tables.get(node.id.slice(1)));
    node.classList.toggle('current', node.id === `t${middle}`);
  }
  for (const edge of svg.querySelectorAll('.edge')) {
    const key = keyOf(edge);
    makePickable(edge, `${title(key).text}: ${inWords(key.state)}`);
    edge.classList.add(key.state);
    // A thin line is hard to hit.
    const target = edge.querySelector('path')?.cloneNode();
    target?.classList.add('target');
    if (target) edge.append(target);
  }
  return svg;
}

function whyNoDiagram() {
  if (data.keys.length === 0) return 'There are no declared or suggested keys.';
  if (Object.keys(data.diagrams).length > 0) return 'Too many keys for one diagram. Pick a table.';
  return 'No diagram: Graphviz could not be run when this report was written.';
}

function showDiagram(wanted) {
  if (wanted === middle) return;
  middle = wanted;
  const hadFocus = frame.contains(document.activeElement);
  const diagram = data.diagrams[middle];
  const leftOut =
      diagram?.keys_left_out ? ` (${number(diagram.keys_left_out)} keys not drawn)` : '';
  byId('diagram-title').textContent = middle === 'all' ?
      `${counted(tables.size, 'table')} with keys` :
      `Around ${tables.get(middle)}${leftOut}`;
  byId('whole').ariaPressed = middle === 'all';
  frame.replaceChildren(
      diagram ?
          dress(new DOMParser().parseFromString(diagram.svg, 'image/svg+xml').documentElement) :
          element('p', {className: 'quiet'}, whyNoDiagram()));
  resetView();
  if (hadFocus) (byId(`t${middle}`) ?? frame).focus({preventScroll: true});
}

function markKeys() {
  const chosen = view.chosen ? membersOf(view.chosen) : [];
  for (const edge of frame.querySelectorAll('.edge')) {
    edge.classList.toggle('current', chosen.includes(keyOf(edge)));
    edge.classList.toggle('dismissed', decisionOn(keyOf(edge)) === 'rejected');
  }
}

// The table that the list is narrowed to, or else one that the chosen key is drawn around.
function wantedMiddle() {
  const {table} = view.filters;
  const chosen = view.chosen && membersOf(view.chosen)[0];
  const key = chosen?.dep && (!table || isOfTable(chosen, table)) ?
      chosen :
      table && relationships.find(each => each.dep && isOfTable(each, table));
  if (!key) return middle ?? 'all';
  if (table)
    return [key.dep_table, `${key.dep_schema}.${key.dep_table}`].includes(table) ? key.dep :
                                                                                   key.ref;
  return frame.contains(document.activeElement) && middle === key.ref ? middle : key.dep;
}

let showsAll = false;
function follow() {
  showDiagram(showsAll ? 'all' : wantedMiddle());
  markKeys();
}

function pick(part) {
  if (part.matches('.node')) {
    showsAll = false;
    setFilters({...noFilters, table: tables.get(part.id.slice(1))});
  } else {
    reveal(keyOf(part));
    update({isOpen: true});
  }
}

// Pointing at a table fades all that it has no key with.
frame.onpointerover = event => {
  const id = event.target.closest('.node')?.id.slice(1);
  const near = new Set([`t${id}`]);
  for (const edge of frame.querySelectorAll('.edge')) {
    const {dep, ref} = keyOf(edge);
    if (dep === id || ref === id) near.add(edge.id).add(`t${dep}`).add(`t${ref}`);
  }
  for (const part of frame.querySelectorAll('.node, .edge')) {
    part.classList.toggle('faded', id !== undefined && !near.has(part.id));
  }
};
frame.onpointerleave = frame.onpointerover;

let dragged = 0;
frame.onpointerdown = () => dragged = 0;
frame.onpointermove = ({buttons, pointerType, movementX, movementY}) => {
  if (buttons !== 1 || pointerType !== 'mouse') return;
  dragged += Math.abs(movementX) + Math.abs(movementY);
  frame.scrollBy(-movementX, -movementY);
};
frame.onclick = event => {
  const part = event.target.closest('.node, .edge');
  if (part && dragged <= 4) pick(part);
};
frame.onkeydown = event => {
  const parts = ['.edge', '.node'].flatMap(kind => [...frame.querySelectorAll(kind)]);
  const step = {ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1}[event.key];
  const place = parts.indexOf(event.target);
  if (step && parts.length > 0) {
    const next = parts.at(place < 0 ? Math.min(step, 0) : (place + step) % parts.length);
    next.focus({preventScroll: true});
    bringIntoView(next);
  } else if (['Enter', ' '].includes(event.key) && place >= 0) {
    pick(event.target);
  } else {
    return;
  }
  event.preventDefault();
};
// A pinch on a touchpad arrives as this too.
frame.onwheel = event => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomTo(scale * (event.deltaY < 0 ? 1.15 : 1 / 1.15), event);
};

byId('zoom-in').onclick = () => zoomTo(scale * 1.3);
byId('zoom-out').onclick = () => zoomTo(scale / 1.3);
byId('zoom-fit').onclick = () => zoomTo(fittingScale());
byId('enlarge').onclick = ({target}) => {
  target.ariaPressed = document.body.classList.toggle('enlarged');
};
byId('whole').onclick = () => {
  showsAll = !showsAll;
  follow();
};
const nameEnlarge = () => byId('enlarge').textContent = isNarrow.matches ? 'Diagram' : 'Enlarge';
isNarrow.addEventListener('change', nameEnlarge);
nameEnlarge();
new ResizeObserver(resetView).observe(byId('map'));
onUpdate(['filters', 'chosen'], follow);
onUpdate(['revision'], markKeys);
