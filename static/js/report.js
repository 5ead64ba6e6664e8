// Updates the dashboard in place. Nodes are patched, never moved or rebuilt, so that what the reader has
// opened, focused, selected or scrolled to stays as it is.

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const alike = (node) => node && node.nodeName === child.nodeName && node.id === child.id;
    const twin = child.id ? [...old.children].find(alike) : alike(next) && next;
    if (!twin) {
      old.insertBefore(child, next);
      continue;
    }
    removeUntil(next, twin);
    next = twin.nextSibling;
    patch(twin, child);
  }
  removeUntil(next, null);
}

function removeUntil(node, end) {
  while (node && node !== end) {
    const after = node.nextSibling;
    node.remove();
    node = after;
  }
}

document.getElementById("report-poller").addEventListener("htmx:afterRequest", ({ detail }) => {
  document.getElementById("report-offline").hidden = Boolean(detail.successful);
  if (detail.xhr.status !== 200) return;
  const focused = document.activeElement;
  const address = focused.getAttribute("href");
  const around = focused.closest(".chart, table, .findings");
  for (const fresh of [...new DOMParser().parseFromString(detail.xhr.response, "text/html").body.children]) {
    patch(document.getElementById(fresh.id), fresh);
  }
  // Rows can change places, and the focus belongs with the row's link.
  if (around && address && (!focused.isConnected || focused.getAttribute("href") !== address)) {
    around.querySelector(`a[href="${CSS.escape(address)}"]`)?.focus({ preventScroll: true });
  }
});
