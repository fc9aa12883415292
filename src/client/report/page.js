// What the report's parts share.  Data enters the page only as text nodes.
/* exported data, view, update, onUpdate, element, counted, percent, minute, sum, isNarrow */
'use strict';

const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

// Every part of the page follows this.
const view = {
  filters: {},
  // A key, or an entry that stands for several.
  chosen: null,
  // Whether the details cover a narrow screen.
  isOpen: false,
  // Counts the changes to the decisions.
  revision: 0,
};

function update(wanted) {
  const changed = Object.keys(wanted).filter(field => wanted[field] !== view[field]);
  Object.assign(view, wanted);
  document.dispatchEvent(new CustomEvent('view', {detail: changed}));
}

function onUpdate(fields, listener) {
  document.addEventListener('view', ({detail}) => {
    if (fields.some(field => detail.includes(field))) listener();
  });
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const isNarrow = matchMedia('screen and (max-width: 900px)');
const sum = (items, field) => items.reduce((total, item) => total + (item[field] ?? 0), 0);
const number = value => value.toLocaleString('en');
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
// Rounds down, so that 100% means every row.
const percent = share =>
    `${share === 1 ? 100 : Math.min(Math.floor(share * 1e4 + 1e-9), 9999) / 100}%`;
const minute = time => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
