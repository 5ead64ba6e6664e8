// Keeps the preview on the factor being edited, and warns before unsaved edits are left behind.
const editor = document.getElementById("editor");
const pane = document.querySelector(".editor-preview");
let factor = editor.querySelector(".factor-draft[open]");
let isUnsaved = "unsaved" in editor.dataset;

function followFactor() {
  const place = [...editor.querySelectorAll(".factor-draft")].indexOf(factor);
  const scale = pane.querySelectorAll(".scale")[place];
  scale?.classList.add("active");
  for (const other of pane.querySelectorAll(".active")) other.classList.toggle("active", other === scale);
  const covered = pane.querySelector(".notice")?.offsetHeight ?? 0;
  pane.scrollTop = scale ? scale.offsetTop - covered - 40 : factor ? 0 : pane.scrollTop;
}

editor.addEventListener("focusin", ({ target }) => {
  factor = target.closest(".factor-draft");
  followFactor();
});
editor.addEventListener("input", ({ target }) => {
  isUnsaved = true;
  if (target.name.endsWith("-label")) factor.querySelector("summary bdi").textContent = target.value;
});
editor.addEventListener("submit", () => (isUnsaved = false));
editor.querySelector(".editor-actions a").addEventListener("click", () => (isUnsaved = false));
pane.addEventListener("htmx:afterSettle", followFactor);
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
followFactor();
