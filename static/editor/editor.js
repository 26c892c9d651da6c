// Joins the workspace to its draft, to the server's replies and to the keyboard.

import { Draft, csrfHeader, troubleOf } from "./drafts.js";
import { Workspace, filled } from "./workspace.js";

const STATUS = { saved: "✓ Saved", saving: "Saving…", kept: "Kept in this browser" };
// Digits typed within this time make one number, where the chain has such a step.
const DIGIT_GAP = 700;
const KEYS_OFF = "chainmark:keys-off";

const one = (selector) => document.querySelector(selector);
let form, workspace, draft, sent, refusal, focusedBefore;
let typed = { number: 0, at: -Infinity };

function start() {
  form = one("#workspace");
  const state = JSON.parse(form.dataset.state);
  draft = new Draft(state, showState);
  workspace = new Workspace(form, state.original, () => {
    one("#confirmed")?.remove();
    draft.change(workspace.read());
  });
  workspace.write(draft.work);
  if (state.address) history.replaceState(history.state, "", state.address);
  if (draft.isUnsaved) showState(draft.url ? "saving" : "kept");
  if (draft.leftover && gist(draft.leftover.work) === gist(draft.work)) draft.leftover.discard();
  else one("#leftover").hidden = !draft.leftover;

  for (const field of form.querySelectorAll("[data-remark]")) {
    field.value = localStorage.getItem(`chainmark:remark:${draft.key}`) ?? "";
    field.oninput = () => localStorage.setItem(`chainmark:remark:${draft.key}`, field.value);
  }
  one("#keys-on").checked = !localStorage.getItem(KEYS_OFF);
  one("#keys-on").onchange = ({ target }) => localStorage.setItem(KEYS_OFF, target.checked ? "" : "yes");
  if (!one("#reference")) return workspace.focus(state.starts_at);
  one("#reference").focus();
  // After htmx has scrolled the new screen to its top.
  requestAnimationFrame(() => one("#reference")?.scrollIntoView({ block: "nearest" }));
}

const gist = ({ subquestions, errors, correction }) =>
  JSON.stringify([filled(subquestions), errors, correction.answer, filled(correction.steps)]);

function showState(state, details) {
  const trouble = one(`#trouble [data-trouble="${state}"]`);
  if (state === "saving" && one("#trouble > :not([hidden])")) return;
  refusal = details;
  one("#status").textContent = STATUS[state] ?? "Not saved";
  one("#status").className = `toned ${trouble ? "bad" : "good"}`;
  for (const notice of one("#trouble").children) notice.hidden = notice !== trouble;
  if (details) trouble.querySelector("p").textContent = details.message;
}

// Buttons

const ACTIONS = {
  open: (button) => one(button.dataset.dialog).showModal(),
  close: (button) => button.closest("dialog").close(),
  dispute() {
    one("#dispute").hidden = false;
    one("#dispute textarea").focus();
  },
  keep: () => draft.overwrite(refusal.version),
  load() {
    draft.close();
    location.reload();
  },
  restore() {
    workspace.write(draft.leftover.work);
    draft.change(workspace.read());
    ACTIONS.discard();
  },
  discard() {
    draft.leftover.discard();
    one("#leftover").hidden = true;
  },
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) ACTIONS[button.dataset.action](button);
});

// Submitting, skipping and disputing

document.addEventListener("htmx:configRequest", ({ detail }) => {
  one("dialog[open]")?.close();
  const confirmed = one("#confirmed")?.dataset.ids.split(" ") ?? [];
  sent = { ...draft.pause(), confirmed };
  if (detail.elt === form) sent.work = draft.work;
  detail.parameters.save = JSON.stringify(sent);
  Object.assign(detail.headers, csrfHeader());
  // Whatever was typed from here on would go with the page.
  focusedBefore = document.activeElement;
  form.inert = true;
});

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  if (xhr.status !== 200) return fail(xhr);
  if (xhr.getResponseHeader("HX-Retarget")) return goOn({ saved: sent });
  draft.close();
  localStorage.removeItem(`chainmark:remark:${draft.key}`);
});

for (const failure of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, () => fail({ status: 0 }));
}

document.addEventListener("htmx:afterSwap", () => {
  if (one("#workspace") !== form) return start();
  workspace.focus(one("#findings [data-part]")?.dataset.part);
});

function goOn(outcome) {
  form.inert = false;
  focusedBefore.focus();
  draft.resume(outcome);
}

function fail({ status, responseText }) {
  goOn();
  const [trouble, details] = troubleOf({ status, text: responseText });
  if (trouble === "unreachable") one("#findings").replaceChildren(one("#not-sent").content.cloneNode(true));
  else showState(trouble, details);
}

// Active time

for (const sign of ["keydown", "input", "pointerdown", "pointermove", "wheel"]) {
  document.addEventListener(sign, () => draft.tick(), { passive: true });
}
document.addEventListener("visibilitychange", () => (document.hidden ? draft.flush() : draft.tick()));
window.addEventListener("pagehide", () => draft.flush());
// A page that the Back button brings out of the browser's memory may have been submitted since.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// Keys

document.addEventListener("keydown", (event) => {
  if (event.isComposing || form.inert) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || /^(j|k|Arrow.*)$/i.test(event.key)) action();
});

function actionFor(event) {
  const { key, target, shiftKey: extend } = event;
  const dialog = one("dialog[open]");
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && !dialog) {
    return () => (target.closest("#dispute")?.querySelector("button") ?? one("#submit")).click();
  }
  // AltGr is Ctrl and Alt together, and types letters.
  const isSelectAll = key === "a" && (event.ctrlKey || event.metaKey) && !event.altKey;
  if (isSelectAll && target.id === "correction") return () => workspace.widenSelection();
  if (event.ctrlKey || event.metaKey || event.altKey) return null;
  if (key === "Enter" && target.matches(".mark textarea")) {
    return () => (!extend || workspace.changeAnswer()) && workspace.correct(target.closest(".mark"));
  }
  // Left to the browser, this would submit.
  if (key === "Enter" && target.matches("input") && !dialog) return () => workspace.focus("correction");
  if (target.matches("textarea, [type=text]")) return key === "Escape" && (() => workspace.focus("errors"));
  if (target.name === "step" && /^Arrow(Up|Down)$/.test(key)) {
    return () => workspace.move(key === "ArrowUp" ? -1 : 1, { extend });
  }
  if (key.length !== 1 || !one("#keys-on").checked) return null;

  const name = nameOf(event);
  const button = [...(dialog ?? form).querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === name && each.closest("dialog") === dialog,
  );
  if (button) return () => button.click();
  if (dialog) return null;
  // Where digits need Shift, as on a French keyboard, Shift does not extend.
  if (/\d/.test(name)) return () => selectByDigit(Number(name), { extend: extend && name !== key });
  return {
    j: () => workspace.move(1, { extend }),
    k: () => workspace.move(-1, { extend }),
    w: () => workspace.select(Infinity),
    q: () => workspace.focus("subquestions"),
    e: () => workspace.focus("errors"),
    c: () => workspace.focus("correction"),
    a: () => workspace.changeAnswer(),
  }[name];
}

/** The key's own letter, or on a keyboard with other letters the one in its place. */
function nameOf({ key, code }) {
  return /[a-z\d?]/i.test(key) ? key.toLowerCase() : (code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() ?? key);
}

function selectByDigit(digit, { extend }) {
  const longer = typed.number * 10 + digit;
  const continues = performance.now() - typed.at < DIGIT_GAP && extend === typed.extend && longer <= workspace.stepCount;
  typed = { number: continues ? longer : digit, at: performance.now(), extend };
  if (typed.number <= workspace.stepCount) workspace.select(typed.number, { extend });
}

start();
