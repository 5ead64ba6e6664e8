// Shortcuts, claims and drafts on the review pages. Everything else works without this file.
(() => {
  const SWITCH = "review-shortcuts";
  const RENEW_CLAIM_AFTER = 10 * 60 * 1000;
  const $ = (selector) => document.querySelector(selector);
  const outcome = $("#outcome");

  // Shortcuts

  const useKeys = $("#use-keys");
  const showKeys = () => document.body.classList.toggle("no-keys", !useKeys.checked);

  function moveInQueue(step) {
    const rows = [...document.querySelectorAll("[data-row]")];
    const place = rows.indexOf(document.activeElement);
    rows[place < 0 ? 0 : place + step]?.focus();
  }

  function onKey(event) {
    if (!useKeys.checked || event.isComposing || $("dialog[open]")) return;
    const { target } = event;
    const key = event.key?.toLowerCase();
    const hasCommand = event.ctrlKey || event.metaKey;
    if (key === "enter" && hasCommand && outcome?.contains(target)) {
      event.preventDefault();
      if (!event.repeat) outcome.requestSubmit();
    } else if (target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) {
      if (key === "escape") target.blur();
    } else if (!hasCommand && !event.altKey) {
      if ($("[data-row]") && (key === "j" || key === "k")) return moveInQueue(key === "j" ? 1 : -1);
      const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
      if (!control || event.repeat) return;
      event.preventDefault();
      control.click();
      if (control.name !== "outcome") return;
      outcome.elements[control.value === "more_ratings" ? "framework" : "reason"].focus();
      outcome.querySelector(".primary").scrollIntoView({ block: "nearest" });
    }
  }

  if (useKeys) {
    useKeys.checked = localStorage.getItem(SWITCH) !== "off";
    showKeys();
    useKeys.addEventListener("change", () => {
      localStorage.setItem(SWITCH, useKeys.checked ? "on" : "off");
      showKeys();
    });
    const opener = $("[data-opens=keys]");
    opener.hidden = false;
    opener.addEventListener("click", () => $("#keys").showModal());
    document.addEventListener("keydown", onKey);
    if (location.hash.startsWith("#item-")) document.getElementById(location.hash.slice(1))?.focus();
  }

  // Starting on an outcome claims the item, and going on with it keeps the claim alive.

  let claimedAt = 0;
  outcome?.addEventListener("input", () => {
    if (Date.now() - claimedAt < RENEW_CLAIM_AFTER) return;
    claimedAt = Date.now();
    const values = { csrfmiddlewaretoken: outcome.elements.csrfmiddlewaretoken.value };
    htmx.ajax("POST", $("#claim").action, { target: "#claim", select: "#claim", swap: "outerHTML", values });
  });

  // What was typed outlives a reload, a look at another item or a new sign-in, until the tab closes.

  for (const form of document.querySelectorAll("[data-draft]")) {
    const text = form.querySelector("textarea");
    text.value ||= sessionStorage.getItem(form.dataset.draft) ?? "";
    text.addEventListener("input", () => sessionStorage.setItem(form.dataset.draft, text.value));
  }

  // Selecting words in a note makes them the passage to tag.

  document.addEventListener("selectionchange", () => {
    const selection = getSelection();
    const note = selection.anchorNode?.parentElement?.closest("[data-quotable]");
    if (selection.isCollapsed || !note?.contains(selection.focusNode)) return;
    const passage = note.closest(".remark").querySelector("[name=passage]");
    if (passage) passage.value = selection.toString().replace(/\s+/g, " ").trim();
  });

  // htmx shows nothing for a failed request, and drops the focus with the part that it replaces.

  document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
    // Signing in from another tab changes the CSRF token, and the refusal brings the new one.
    const token = xhr.getResponseHeader("X-CSRFToken");
    if (token) for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.value = token;
    if (token) claimedAt = 0;
    const trouble = $("#trouble");
    trouble.hidden = xhr.status === 422 || (xhr.status >= 200 && xhr.status < 300);
    if (!trouble.hidden && outcome) trouble.scrollIntoView({ block: "nearest" });
  });
  document.addEventListener("htmx:afterSettle", ({ target }) => {
    if (target.id !== "notes") return;
    target.focus({ preventScroll: true });
    target.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  });
  $("#outcome [role=alert]")?.scrollIntoView({ block: "nearest" });
})();
