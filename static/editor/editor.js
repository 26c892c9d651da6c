// The editor's buttons and keys, which act on the screen that is shown.

import { post } from "./drafts.js";
import { view } from "./screen.js";
import { begin, goBackAndSubmit, shown } from "./submitting.js";

// Digits typed within this time make one number, where the chain has such a step.
const DIGIT_GAP = 700;

const one = (selector) => shown.one(selector);
let typed = { number: 0, at: -Infinity };

/** Only the server can put steps into the chain's text, or cut a text into steps. */
async function switchEditing() {
  const { state, workspace, draft } = shown;
  const { correction } = workspace;
  const { answer, text } = correction.read().correction;
  const { original } = state;
  if (!correction.isEdited || text === original.text) {
    correction.write({ correction: correction.isOneText ? { answer, steps: original.steps } : { answer, text: original.text } });
  } else {
    const save = { work: workspace.read(), tab: draft.tab, base: 0, version: 0 };
    shown.freeze();
    const reply = await post(state.convert_url, { save: JSON.stringify(save) });
    if (reply.status !== 200) return shown.fail(reply);
    shown.thaw();
    const converted = JSON.parse(reply.text);
    correction.write({ correction: converted.correction, ...converted.editor });
  }
  correction.onChange();
  if (correction.isOneText) workspace.correct();
  else workspace.focus("errors");
}

// Buttons

const ACTIONS = {
  open: (button) => one(button.dataset.dialog).showModal(),
  close: (button) => button.closest("dialog").close(),
  dispute() {
    one("#dispute").hidden = false;
    one("#dispute textarea").focus();
  },
  source: () => shown.showSource(!view.showsSource),
  switch: switchEditing,
  thinking() {
    shown.workspace.toggleThinking();
    view.showsThinking = shown.workspace.thinking.open;
  },
  passages() {
    const passages = [...shown.form.querySelectorAll("#passages details")];
    const open = passages.some((each) => !each.open);
    for (const each of passages) each.open = open;
    passages[0].querySelector("summary").focus();
  },
  "no-error"() {
    const { state, workspace } = shown;
    // With errors alone there is nothing else to enter, so the verdict is the submit.
    const submits = state.errors_alone && !workspace.hasErrors;
    workspace.setNoError(submits || undefined);
    if (submits) one("#submit").click();
  },
  "go-back": goBackAndSubmit,
  keep: () => shown.draft.overwrite(shown.refusal.version),
  load() {
    shown.draft.close();
    location.reload();
  },
  restore() {
    shown.workspace.write(shown.draft.leftover.work);
    shown.workspace.onChange();
    ACTIONS.discard();
  },
  discard() {
    shown.draft.leftover.discard();
    one("#leftover").hidden = true;
  },
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) ACTIONS[button.dataset.action](button);
  else if (target.closest("#thinking > summary")) view.showsThinking = !shown.workspace.thinking.open;
});

// Active time, and saving before the annotator turns to something else

for (const sign of ["keydown", "input", "pointerdown", "pointermove", "wheel"]) {
  document.addEventListener(sign, () => shown.draft.tick(), { passive: true });
}
document.addEventListener("visibilitychange", () => (document.hidden ? shown.draft.flush() : shown.draft.tick()));
window.addEventListener("pagehide", () => shown.draft.flush());
window.addEventListener("blur", () => shown.draft.isUnsaved && shown.draft.flush());

// Keys

document.addEventListener("keydown", (event) => {
  if (event.isComposing || shown.form.inert) return;
  const action = actionFor(event);
  // "1", "F", "2" is step 1 and then step 2, however quickly it is typed.
  if (!/^\d$/.test(nameOf(event)) && event.key !== "Shift") typed.at = -Infinity;
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || /^(j|k|Arrow.*)$/i.test(event.key)) action();
});

function actionFor(event) {
  const { form, state, workspace } = shown;
  const { key, target, shiftKey: extend } = event;
  const dialog = one("dialog[open]");
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && !dialog) {
    return () => (target.closest("#dispute")?.querySelector("button") ?? one("#submit")).click();
  }
  const isTyping = target.matches("textarea, [type=text]");
  // AltGr is Ctrl and Alt together, and types letters.
  const isUndo = nameOf(event) === "z" && (event.ctrlKey || event.metaKey) && !event.altKey;
  if (isUndo && !isTyping && !dialog) return () => workspace.correction.undo();
  if (event.ctrlKey || event.metaKey || event.altKey) return null;
  if (key === "Enter" && !dialog && target.matches(".mark textarea, input")) return () => enter(target, extend);
  if (key === "Tab" && !extend && target.id === "subquestions") return () => workspace.focus("errors");
  if (isTyping) return key === "Escape" && (() => workspace.focus("errors"));
  if (target.name === "step" && /^Arrow(Up|Down)$/.test(key)) {
    return () => workspace.move(key === "ArrowUp" ? -1 : 1, { extend });
  }
  if (!one("#keys-on").checked) return null;
  if (key === "Delete" && target.name === "step") return () => workspace.editSelected(extend ? "drop" : "delete");
  if (key.length !== 1) return null;

  const name = nameOf(event);
  const button = [...(dialog ?? form).querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === name && each.closest("dialog") === dialog && (each.dataset.type || each.checkVisibility()),
  );
  if (button?.dataset.type && extend && state.errors_alone) return () => workspace.toggleType(button.dataset.type) && one("#submit").click();
  if (button) return () => button.click();
  if (dialog) return null;
  if (key === "+") return () => workspace.editSelected("add");
  // Where digits need Shift, as on a French keyboard, Shift does not extend.
  if (/\d/.test(name)) return () => selectByDigit(Number(name), { extend: extend && name !== key });
  return {
    j: () => workspace.move(1, { extend }),
    k: () => workspace.move(-1, { extend }),
    w: () => workspace.select(Infinity),
    q: () => workspace.focus("subquestions"),
    e: () => workspace.focus("errors"),
    c: () => workspace.correct(),
    a: () => workspace.corrects && workspace.correction.changeAnswer(),
    [one("#thinking")?.dataset.foldKey]: ACTIONS.thinking,
  }[name];
}

/** Enter goes on to the correction. Left to the browser, it would submit from any input. */
function enter(target, changesAnswer) {
  const { state, workspace } = shown;
  if (!workspace.corrects) return state.errors_alone ? one("#submit").click() : workspace.focus("errors");
  if (changesAnswer && !workspace.correction.changeAnswer()) return;
  if (target.name === "answer") workspace.focus("correction");
  else workspace.correct(target.closest(".mark"));
}

/** The key's own letter, or on a keyboard with other letters the one in its place. */
function nameOf({ key, code }) {
  return /[a-z\d?]/i.test(key) ? key.toLowerCase() : (code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() ?? key);
}

function selectByDigit(digit, { extend }) {
  const { workspace } = shown;
  const longer = typed.number * 10 + digit;
  const continues = performance.now() - typed.at < DIGIT_GAP && extend === typed.extend && longer <= workspace.stepCount;
  typed = { number: continues ? longer : digit, at: performance.now(), extend };
  if (typed.number <= workspace.stepCount) workspace.selectStep(typed.number, { extend });
}

begin();
