// Swaps in a fresh <main>, which keeps the scroll position and outlasts a restart of the exporter.
"use strict";

async function refresh() {
  const stale = document.getElementById("stale");
  try {
    const response = await fetch(location.origin + location.pathname, { signal: AbortSignal.timeout(5000) });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    document.querySelector("main").replaceChildren(...fresh.childNodes);
    stale.hidden = true;
  } catch {
    stale.hidden = false;
  }
}

async function keepFresh() {
  if (!document.hidden && getSelection().isCollapsed) await refresh();
  setTimeout(keepFresh, 2000);
}

setTimeout(keepFresh, 2000);
