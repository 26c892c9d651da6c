// A double click, or Enter pressed twice, sends a form once.
// This is no module, so that it has run before there is anything to click.

// Not for good, since a download or a stopped request leaves the page as it is.
const PAUSE_MS = 3000;
const sentAt = new WeakMap();

const posts = (form, button) => (button?.getAttribute("formmethod") ?? form.getAttribute("method")) === "post";

// After a quick reply the second click lands on the next page: on the next annotation's Accept.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.form && posts(button.form, button)) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter, timeStamp } = event;
  if (event.defaultPrevented || !posts(form, submitter)) return;
  if (timeStamp - sentAt.get(form) < PAUSE_MS) event.preventDefault();
  else sentAt.set(form, timeStamp);
});
