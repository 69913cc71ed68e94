// Keeps the page fresh by changing only what differs, so that the selection, the scroll position
// and what was opened all stay. It outlasts a restart of the exporter.
"use strict";

const stale = document.getElementById("stale");
const tip = document.getElementById("tip");
let freshAt = Date.now();
let pointer = null;

// A child with an id is matched by it, and any other by its place.
function patch(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const byId = new Map([...node.children].map(child => [child.id, child]));
  let place = node.firstChild;
  for (const wanted of [...fresh.childNodes]) {
    const known = wanted.id ? byId.get(wanted.id) : place?.nodeName === wanted.nodeName && !place.id && place;
    if (known) patch(known, wanted);
    if (known && known === place) place = place.nextSibling;
    else node.insertBefore(known || wanted, place);
  }
  while (place) {
    const surplus = place;
    place = place.nextSibling;
    surplus.remove();
  }
}

// Moving a row or changing its text would end a selection in it.
function keepingSelection(change) {
  const selection = getSelection();
  const ends = [[selection.anchorNode, selection.anchorOffset], [selection.focusNode, selection.focusOffset]];
  const hadAny = !selection.isCollapsed;
  change();
  if (!hadAny || !ends.every(([node]) => node.isConnected)) return;
  selection.setBaseAndExtent(...ends.flatMap(([node, offset]) => [node, Math.min(offset, node.length ?? node.childNodes.length)]));
}

// A line's points are seconds from the last refresh, each with its value.
function showTip() {
  const plot = pointer && document.elementFromPoint(pointer.clientX, pointer.clientY)?.closest("svg");
  tip.hidden = !plot;
  if (!plot) return;
  const box = plot.getBoundingClientRect();
  const secondsPerPixel = plot.viewBox.baseVal.width / box.width;
  const under = (pointer.clientX - box.right) * secondsPerPixel;
  const near = [...plot.firstChild.getAttribute("d").matchAll(/[ML](\S+) ([\d.]+)/g)]
    .map(([, seconds, value]) => ({ seconds: Number(seconds), value }))
    .filter(({ seconds }) => Math.abs(seconds - under) <= Math.max(3 * secondsPerPixel, 2));
  // A spike is too narrow to aim at, so the highest of the near points is taken.
  const [point] = near.sort((a, b) => b.value - a.value || Math.abs(a.seconds - under) - Math.abs(b.seconds - under));
  const time = new Date(freshAt + 1000 * (point?.seconds ?? under)).toLocaleTimeString();
  tip.textContent = point ? `${point.value} ${plot.parentNode.dataset.unit} at ${time}` : `No value at ${time}`;
  tip.style.left = `${Math.max(0, Math.min(pointer.clientX, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${box.top - tip.offsetHeight}px`;
}

async function refresh() {
  try {
    const response = await fetch(location.origin + location.pathname, { signal: AbortSignal.timeout(5000) });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (!response.ok) throw new Error(response.statusText);
    keepingSelection(() => patch(document.querySelector("main"), fresh));
    freshAt = Date.now();
    stale.hidden = true;
  } catch {
    stale.textContent = `gputally does not answer. These values are from ${new Date(freshAt).toLocaleString()}.`;
    stale.hidden = false;
  }
  showTip();
}

async function keepFresh() {
  if (!document.hidden) await refresh();
  setTimeout(keepFresh, 2000);
}

for (const name of ["pointermove", "pointerdown"]) addEventListener(name, event => { pointer = event; showTip(); });
addEventListener("scroll", showTip);
setTimeout(keepFresh, 2000);
