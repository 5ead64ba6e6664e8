// The rating workspace: keys, drafts, and honest word of whether a save arrived.
// The page works without any of this.
"use strict";

const DRAFT_DELAY_MS = 1200;
const RETRY_DELAY_MS = 5000;
const one = (selector) => document.querySelector(selector);
const scales = () => [...document.querySelectorAll("#answers .scale")];
const isSaving = () => Boolean(one("#workspace .htmx-request"));
let draftTimer;
let shownAt = 0;

// ---- Saying what happened

function say(text, tone = "") {
  const state = one("#save-state");
  state.textContent = text;
  state.className = `small ${tone}`;
  if (tone) one("#announcer").textContent = text;
}

function sayFailed(status) {
  const signedOut = status === 401 || status === 403;
  const cause = signedOut ? "your sign-in has expired" : status ? "the server could not store it" : "no connection";
  say(`Not saved: ${cause}. Your answers are kept here. ${signedOut ? "" : "Try again in a moment."}`, "failed");
  if (signedOut) one("#save-state").append(Object.assign(document.createElement("a"), { href: "", text: "Sign in again" }));
}

// ---- Drafts. The browser holds a copy only until the server has confirmed its own.

const draftKey = (form) => `dissensus-draft:${form.dataset.draft}`;
const ownFields = (form) => [...form.querySelectorAll("input:not([type=hidden]), textarea")];
const snapshot = (form) =>
  JSON.stringify(ownFields(form).filter((f) => f.checked || f.type === "textarea").map((f) => [f.name, f.value]));

function storage(method, ...values) {
  try {
    return localStorage[method](...values);
  } catch {
    return null; // storage is switched off or full; the server's draft still works
  }
}

function keepDraft(form) {
  storage("setItem", draftKey(form), snapshot(form));
  clearTimeout(draftTimer);
  if (form.dataset.draftUrl) draftTimer = setTimeout(sendDraft, DRAFT_DELAY_MS, form);
}

async function sendDraft(form) {
  if (!form.isConnected) return;
  const sent = snapshot(form);
  const request = { method: "POST", body: new URLSearchParams(new FormData(form)), headers: { "HX-Request": "true" } };
  const status = await fetch(form.dataset.draftUrl, request).then((reply) => reply.status, () => 0);
  if (!form.isConnected || isSaving() || sent !== snapshot(form)) return;
  if (status === 204) {
    storage("removeItem", draftKey(form));
    say(form.dataset.unsaved ? "Not saved yet, but the server is back: save again." : "Draft kept", form.dataset.unsaved);
  } else if (status !== 409) {
    sayFailed(status);
    clearTimeout(draftTimer);
    draftTimer = setTimeout(sendDraft, RETRY_DELAY_MS, form);
  }
}

function restoreDraft(form) {
  const kept = JSON.parse(storage("getItem", draftKey(form)));
  if (!kept) return;
  for (const field of ownFields(form)) {
    const values = kept.filter(([name]) => name === field.name).map(([, value]) => value);
    if (field.type === "textarea") field.value = values[0] ?? "";
    else field.checked = values.includes(field.value);
  }
  say("Your unsaved answers are back");
  keepDraft(form);
}

// ---- The active factor

function activate(scale, { focus = true } = {}) {
  if (!scale) return;
  for (const each of scales()) each.classList.toggle("active", each === scale);
  if (focus) (scale.querySelector(":checked") ?? scale.querySelector("input")).focus();
}

// Someone who rates by mouse needs the anchors before choosing, but a nudge must not move the keys' place.
function pointAt(scale) {
  for (const each of scales()) each.classList.toggle("pointed-at", each === scale);
}

function step(by) {
  const all = scales();
  activate(all[all.indexOf(one(".scale.active")) + by]);
}

function answer(key) {
  const input = [...one(".scale.active").querySelectorAll("input")].find((each) => each.dataset.key === key);
  if (!input) return false;
  press(input);
  if (input.type === "radio" || ("alone" in input.dataset && input.checked)) step(1);
  return true;
}

function moveAlong(by) {
  const inputs = [...one(".scale.active").querySelectorAll("input")];
  const next = inputs[inputs.indexOf(document.activeElement) + by] ?? inputs[0];
  next.focus();
  if (next.type === "radio") next.click();
}

function press(control) {
  if (!control) return false;
  control.focus();
  control.click();
  return true;
}

const KEYS = {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  ArrowRight: () => moveAlong(1),
  ArrowLeft: () => moveAlong(-1),
  PageDown: () => one(".reading").scrollBy(0, one(".reading").clientHeight * 0.8),
  PageUp: () => one(".reading").scrollBy(0, one(".reading").clientHeight * -0.8),
  Enter: () => one("#answers .primary")?.click(),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  pointAt(null);
  if (!one("#workspace[data-shortcuts]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("textarea")) {
    if (key === "Escape") activate(one(".scale.active"));
    return;
  }
  if (one("dialog[open], :popover-open") || (key === "Enter" && target.matches("a, button, summary"))) return;
  if (event.repeat && !/^(Arrow|Page)/.test(key)) return event.preventDefault();
  if (isSaving()) return void (key in KEYS && event.preventDefault());
  const letter = key.toLowerCase();
  const control = [...document.querySelectorAll("#workspace [data-key]:not(.scale *)")].find((c) => c.dataset.key === letter);
  if (key in KEYS) KEYS[key]();
  else if (!answer(letter) && !press(control)) return;
  event.preventDefault();
});

document.addEventListener("focusin", ({ target }) => activate(target.closest(".scale"), { focus: false }));
document.addEventListener("pointermove", ({ target, pointerType, movementX, movementY }) => {
  if (pointerType === "mouse" && (movementX || movementY)) pointAt(target.closest?.(".scale"));
});
document.addEventListener("click", ({ target }) => target.closest('[data-key="?"]') && one("#keys").showModal());

document.addEventListener("input", ({ target }) => {
  const form = target.closest("#answers");
  if (!form) return;
  if (target.type === "checkbox" && target.checked) {
    for (const other of target.closest(".scale")?.querySelectorAll("input") ?? []) {
      if (other !== target && ("alone" in other.dataset || "alone" in target.dataset)) other.checked = false;
    }
  }
  if (!one("#save-state.failed")) say("");
  keepDraft(form);
});

// ---- Saving

document.addEventListener("htmx:beforeRequest", (event) => {
  // The second half of a double click lands on the next item, which has no answers yet.
  if (event.target.id === "answers" && !one(".scale :checked") && performance.now() - shownAt < 500) return event.preventDefault();
  clearTimeout(draftTimer);
  say("Saving…");
});

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.getResponseHeader("Dissensus-Stored")) storage("removeItem", draftKey(one("#answers")));
});

for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.addEventListener(failure, ({ detail }) => {
    const form = one("#answers");
    form.dataset.unsaved = "failed";
    keepDraft(form);
    sayFailed(detail.xhr.status);
  });
}

function begin({ swapped }) {
  one("#workspace").dataset.ready = "";
  if (!one("#problem")) restoreDraft(one("#answers"));
  const unanswered = scales().find((scale) => !scale.querySelector(":checked"));
  activate(unanswered ?? scales()[0], { focus: Boolean(one("#problem") && unanswered) });
  if (one("#problem") && !unanswered) one("#problem").scrollIntoView();
  if (!swapped || one("#problem")) return;
  shownAt = performance.now();
  one(".desk > .notice")?.remove();
  window.scrollTo(0, 0);
  one(".reading").focus({ preventScroll: true });
  one("#announcer").textContent = `${one("#save-state").textContent}. ${one("h1").textContent}.`;
}

document.addEventListener("htmx:afterSwap", () => begin({ swapped: true }));
begin({ swapped: false });
