// Dialogs and single keys on a lead's pages. The editor has its own, in editor/editor.js.

const KEYS_OFF = "chainmark:keys-off";
const FIELD = "textarea, select, input:not([type=checkbox])";

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-dialog]");
  if (!opener) return;
  const dialog = document.querySelector(opener.dataset.dialog);
  dialog.showModal();
  (dialog.querySelector(":checked") ?? dialog.querySelector("input:not([type=hidden]), textarea"))?.focus();
});

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (target.matches(FIELD)) {
    if (key !== "Enter" || !(ctrlKey || metaKey)) return;
    event.preventDefault();
    return target.form.requestSubmit();
  }
  if (localStorage.getItem(KEYS_OFF) || ctrlKey || metaKey || altKey || event.repeat || document.querySelector("dialog[open]")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  control.click();
});

const keysOn = document.querySelector("#keys-on");
if (keysOn) {
  keysOn.checked = !localStorage.getItem(KEYS_OFF);
  keysOn.onchange = () => localStorage.setItem(KEYS_OFF, keysOn.checked ? "" : "yes");
}
