// The orphans of a key over time.
/* exported orphansOverTime */
/* global counted, element, minute */

function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// `counts` are two or more, in order of time.
function historyChart(counts) {
  const [left, right, top, bottom] = [42, 334, 8, 72];
  const most = Math.max(...counts.map(count => count.orphans));
  const [first, last] = [counts[0].at, counts.at(-1).at];
  const span = Math.max(1, Date.parse(last) - Date.parse(first));
  const x = count => left + (right - left) * (Date.parse(count.at) - Date.parse(first)) / span;
  const y = count => bottom - (bottom - top) * count.orphans / most;
  const points = counts.map(count => `${x(count)},${y(count)}`).join(' ');
  const label = (x, y, anchor, text) => shape('text', {x, y, 'text-anchor': anchor}, text);
  const inBrief = most.toLocaleString('en', most < 100000 ? {} : {notation: 'compact'});
  const described = `From ${counts[0].orphans} to ${counts.at(-1).orphans} orphans`;
  return shape(
      'svg', {viewBox: '0 0 340 92', role: 'img', 'aria-label': described},
      ...[top, bottom].map(y => shape('line', {x1: left, x2: right, y1: y, y2: y})),
      label(left - 6, top + 4, 'end', inBrief), label(left - 6, bottom + 3, 'end', '0'),
      label(left, 88, 'start', minute(first)), label(right, 88, 'end', minute(last)),
      shape('polygon', {points: `${left},${bottom} ${points} ${right},${bottom}`}),
      shape('polyline', {points}),
      ...counts.map(
          count => shape(
              'circle', {cx: x(count), cy: y(count), r: counts.length > 40 ? 1.5 : 2.5},
              shape('title', {}, `${minute(count.at)}: ${counted(count.orphans, 'orphan')}`))));
}

function orphansOverTime(counts) {
  const remark = text => element('p', {className: 'quiet'}, text);
  if (counts.length < 2) {
    const only = counts.map(({orphans, at}) => `${counted(orphans, 'orphan')} at ${minute(at)}. `);
    return remark(`${only}A chart needs a second run or check.`);
  }
  if (counts.some(count => count.orphans > 0)) return historyChart(counts);
  return remark(`None in ${counted(counts.length, 'count')} since ${minute(counts[0].at)}.`);
}
