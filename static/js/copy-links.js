// Copy buttons for links. Without script, or without a clipboard, the link is still there to select.
for (const button of document.querySelectorAll("[data-copies]")) {
  const field = document.getElementById(button.dataset.copies);
  const status = document.getElementById("copy-status");
  button.hidden = false;
  field.addEventListener("focus", () => field.select());
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(field.value);
      button.firstChild.textContent = status.textContent = "Copied";
    } catch {
      field.focus();
      status.textContent = "The link is selected: press Ctrl+C or ⌘C to copy it.";
    }
  });
}
