// Submitting, skipping and disputing, and which chain is shown meanwhile.
//
// The page holds the screen of the chain that is reserved next, and shows it as the submit is sent.
// The reply usually brings the screen to hold after that. Until the reply comes, the submitted
// chain keeps its screen, its copy in the browser and the page's address, so a reload returns to it.

import { mayBeHeldUp, rememberDescriptions } from "./doubts.js";
import { csrfHeader, post } from "./drafts.js";
import { arrival, noteArrival } from "./presses.js";
import { Screen } from "./screen.js";

// Later than this, a key may be on its way to the new chain, so the page does not go back by itself.
const UNREAD_FOR = 1_000;

export let shown = null;
let reserved = null;
// The submitted screen, while the next is shown ahead of the reply: `{ screen, isStuck, queued }`.
let behind = null;
// The save that went with the latest request, and the key of the chain that it named as the next.
let sent, named;

/** Take over the screen that the server has just put on the page. */
export function begin() {
  const before = shown;
  before?.close();
  reserved = null;
  shown = screenOf(document.querySelector("#screen"));
  shown.open();
  if (shown.state.address) history.replaceState(history.state, "", shown.state.address);
  if (before && before.state.key !== shown.state.key) noteArrival();
  // Someone who only looks at a chain has no need of a second one.
  if (before) reserve();
  else shown.form.addEventListener("workspace:change", reserve, { once: true });
}

function screenOf(element) {
  const screen = new Screen(element);
  // On the form, since its reply may come while it is off the page.
  screen.form.addEventListener("htmx:beforeOnLoad", receive);
  for (const failure of ["htmx:sendError", "htmx:timeout"]) screen.form.addEventListener(failure, receive);
  return screen;
}

const isScreen = (html) => html.trimStart().startsWith('<div id="screen"');

function parsed(html) {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  return document.adoptNode(content.firstElementChild);
}

function hold(element) {
  reserved = screenOf(element);
  htmx.process(element);
}

/** If this fails, the next submit waits for its reply. */
async function reserve() {
  const asker = shown;
  if (!asker.state.reserve_url) return;
  const { status, text } = await post(asker.state.reserve_url, {});
  if (status === 200 && isScreen(text) && shown === asker && !asker.form.inert) hold(parsed(text));
}

function showReserved() {
  behind = { screen: shown };
  shown.element.replaceWith(reserved.element);
  [shown, reserved] = [reserved, null];
  shown.open();
  if (!shown.draft.isUnsaved) shown.showState("submitting");
  noteArrival();
}

/** The submit is stored. */
function settle() {
  const { screen, queued } = behind;
  behind = null;
  screen.draft.close();
  screen.close();
  history.pushState(null, "", shown.state.address);
  if (!shown.draft.isUnsaved && !shown.hasTrouble) shown.showState("saved");
  if (!queued) return;
  shown.thaw();
  queued(true);
}

function goBack() {
  const { screen } = behind;
  shown.draft.leave();
  shown.close();
  shown.element.replaceWith(screen.element);
  [shown, behind] = [screen, null];
  arrival.isTouched = true;
  scrollTo(0, screen.scrolled);
}

/** A submit can be repeated, and its reply then says what is wrong by now. */
export function goBackAndSubmit() {
  goBack();
  shown.thaw();
  shown.form.requestSubmit();
}

// Sending

document.addEventListener("htmx:confirm", (event) => {
  if (!behind) return;
  // One chain is never sent ahead of the one before it.
  event.preventDefault();
  if (behind.isStuck) return goBackAndSubmit();
  if (shown.form.inert || (event.detail.elt === shown.form && !shown.draft.version)) return;
  behind.queued = event.detail.issueRequest;
  shown.freeze();
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  const isSubmit = detail.elt === shown.form;
  const confirmed = shown.one("#confirmed")?.dataset.ids.split(" ") ?? [];
  sent = { ...shown.draft.pause(), confirmed };
  if (isSubmit) sent.work = shown.workspace.read();
  named = isSubmit && reserved?.state.key;
  detail.parameters.save = JSON.stringify(sent);
  if (named) detail.parameters.showing = named;
  Object.assign(detail.headers, csrfHeader());
  shown.freeze();
});

document.addEventListener("htmx:beforeSend", () => {
  const isSafe = navigator.onLine && shown.draft.hasCopy && !shown.hasTrouble;
  if (named && isSafe && (sent.confirmed.length || !mayBeHeldUp(sent.work, shown.workspace))) showReserved();
});

// Receiving

function receive(event) {
  const { xhr, elt } = event.detail;
  const has = (header) => xhr.status === 200 && Boolean(xhr.getResponseHeader(header));
  const [hasFindings, bringsReserved] = [has("HX-Retarget"), has("Chainmark-Reserved")];
  // A proxy may answer 200 with a page of its own.
  const isHeldUp = !(has("HX-Redirect") || (xhr.status === 200 && isScreen(xhr.responseText)));
  if (!isHeldUp && sent.work) rememberDescriptions(sent.work);
  if (bringsReserved && !behind) showReserved();
  if (behind && staysAhead(xhr, { isHeldUp, bringsReserved })) return event.preventDefault();

  // The chain that was sent is on the page, and htmx goes on to swap the reply in or to follow it.
  if (hasFindings) return shown.thaw({ saved: sent });
  if (isHeldUp) {
    if (xhr.status === 200) event.preventDefault();
    return shown.fail({ status: xhr.status, text: xhr.responseText, size: encodeURIComponent(JSON.stringify(sent)).length });
  }
  shown.draft.close();
  if (elt.matches("[data-sends-remark]")) localStorage.removeItem(`chainmark:remark:${shown.draft.key}`);
}

/** Deal with a reply that finds the next chain shown. If the page goes back instead, return false. */
function staysAhead(xhr, { isHeldUp, bringsReserved }) {
  const element = !isHeldUp && xhr.responseText ? parsed(xhr.responseText) : null;
  const { key, version, tab } = element ? JSON.parse(element.querySelector("#workspace").dataset.state) : {};
  const isOutdated = key === named && version !== shown.state.version && tab !== shown.draft.tab;
  if (bringsReserved || (key === named && !isOutdated)) {
    // These were rendered a chain ago.
    for (const part of element.querySelectorAll("[data-fresh]")) shown.one(`#${part.id}`).replaceWith(part.cloneNode(true));
    if (bringsReserved) hold(element);
    settle();
  } else if (!arrival.isTouched && performance.now() - arrival.at < UNREAD_FOR) {
    goBack();
    return false;
  } else if (isHeldUp || key === behind.screen.state.key) {
    behind.isStuck = true;
    if (behind.queued) shown.thaw();
    if (!shown.draft.isUnsaved && !shown.hasTrouble) shown.showState("waiting");
    shown.one("#last-chain").append(shown.one(isHeldUp ? "#last-not-submitted" : "#last-disagrees").content);
  } else if (isOutdated) {
    shown.showState("stale", { message: "This chain has been edited since it was reserved for you.", version });
    settle();
  } else {
    // Something else was to come first, and follows this chain instead. A save tells if it is lost.
    shown.draft.saveSoon();
    settle();
  }
  return true;
}

document.addEventListener("htmx:afterSwap", () => {
  if (!shown.element.isConnected) return begin();
  shown.workspace.focus(shown.one("#findings [data-part]")?.dataset.part);
});

// Leaving

// The annotator takes the last chain to be done, and it may not be.
window.addEventListener("beforeunload", (event) => behind && event.preventDefault());
window.addEventListener("popstate", () => location.reload());
// A page that the Back button brings out of the browser's memory may have been submitted since.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
