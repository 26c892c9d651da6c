// Dialogs and single keys on a lead's pages. The editor has its own, in editor/editor.js.

const KEYS_OFF = "chainmark:keys-off";
const keysOn = document.querySelector("#keys-on");

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-dialog]");
  if (!opener) return;
  const dialog = document.querySelector(opener.dataset.dialog);
  dialog.showModal();
  dialog.querySelector(":checked")?.focus();
});

document.addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (key === "Enter" && (ctrlKey || metaKey)) return target.matches("textarea, [type=radio]") && target.form.requestSubmit();
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (!keysOn?.checked || ctrlKey || metaKey || altKey || event.repeat || isTyping || target.closest("dialog")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  control.click();
});

if (keysOn) {
  keysOn.checked = !localStorage.getItem(KEYS_OFF);
  keysOn.onchange = () => localStorage.setItem(KEYS_OFF, keysOn.checked ? "" : "yes");
}
