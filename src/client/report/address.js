// The address follows the view, and the view an address: that of a key, an entry or a table.
// This starts the page.
/* global byId, entries, escaped, isNarrow, isOfTable, loadDrafts, noFilters, onUpdate,
   relationships, reveal, setFilters, update, view */

const byAddress = new Map([...relationships, ...entries].map(item => [item.address, item]));
// Whichever of an entry's members a later report still has, its address finds the entry.
for (const key of relationships) byAddress.set(`${key.address}/+`, key.entry ?? key);

// Programs that pass a link on differ in what they escape.
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
const tidied = address => address.replace(/[^/.,+]+/g, name => escaped(decoded(name)));

let isFollowing = false;

function followAddress() {
  const address = location.hash.slice(1);
  const item = byAddress.get(tidied(address));
  const table =
      [decoded(address), address].find(name => relationships.some(key => isOfTable(key, name)));
  isFollowing = true;
  if (item) {
    reveal(item);
  } else if ((table ?? '') !== view.filters.table) {
    setFilters({...table && noFilters, table: table ?? ''});
  }
  update({isOpen: Boolean(item)});
  isFollowing = false;
  byId('lost').hidden = Boolean(item || table || !address);
  byId('lost').textContent =
      `This report has nothing at “${decoded(address)}”. It may be gone, or renamed.`;
}

// "Back" leaves a table, and on a phone the details.  Moving through the list adds no history.
function setAddress(address, how, state = null) {
  if (isFollowing || location.hash.slice(1) === address) return;
  byId('lost').hidden = true;
  history[how](state, '', `#${address}`);
}

loadDrafts();
setFilters(noFilters);
followAddress();

const tableAddress = () => encodeURIComponent(view.filters.table);
let lastTable = view.filters.table;
onUpdate(['filters'], () => {
  if (view.filters.table !== lastTable) setAddress(tableAddress(), 'pushState');
  lastTable = view.filters.table;
});
onUpdate(['chosen', 'isOpen'], () => {
  const address = view.chosen?.address ?? tableAddress();
  if (!isNarrow.matches) {
    // A filter chooses its first row, which is no wish of the reader's.
    if (view.filters.table === lastTable) setAddress(address, 'replaceState');
  } else if (!view.isOpen) {
    setAddress(tableAddress(), 'replaceState');
  } else {
    setAddress(address, history.state?.covers ? 'replaceState' : 'pushState', {covers: true});
  }
});
window.onhashchange = followAddress;
