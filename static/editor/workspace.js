// The three cards of the editor. The page is the state: `read` and `write` turn it into the
// shape of `annotations.entering.Work` and back.

const WHOLE_CHAIN = "";

export class Workspace {
  // Descriptions of errors that were unmarked, in case they are marked again.
  #setAside = new Map();
  // The rows from `#anchor` to `#at` are selected.
  #anchor = null;
  #at = null;

  constructor(form, original, onChange) {
    this.form = form;
    this.original = original;
    this.onChange = onChange;
    this.rows = this.#all(".step");
    this.types = this.#one("#types");
    this.noError = this.#one("#no-error");
    this.subquestions = this.#one("#subquestions");
    this.correction = this.#one("#correction");

    form.addEventListener("input", ({ target }) => target.closest("[data-work]") && this.#changed());
    form.addEventListener("click", (event) => this.#click(event));
    for (const [index, row] of this.rows.entries()) {
      // Tab reaches a radio button without checking it.
      row.querySelector("input").addEventListener("focus", () => index === this.#at || this.select(index));
    }
  }

  read() {
    return {
      subquestions: this.subquestions.value.split("\n"),
      errors: this.#errors().map((error) => ({
        type: error.dataset.type,
        steps: stepsOf(error),
        description: error.querySelector("textarea").value,
      })),
      no_error: isPressed(this.noError),
      correction: { answer: this.form.elements.answer.value || null, steps: this.correction.value.split("\n") },
    };
  }

  write(work) {
    this.subquestions.value = work.subquestions.join("\n");
    for (const error of this.#all(".mark")) error.remove();
    for (const error of work.errors) this.#add(error);
    this.noError.ariaPressed = work.no_error;
    this.#writeCorrection(work.correction);
    this.#show();
  }

  // Steps

  get stepCount() {
    return this.rows.length - 2;
  }

  select(index, { extend = false } = {}) {
    this.#at = Math.max(0, Math.min(index, extend ? this.stepCount : this.rows.length - 1));
    if (!extend || this.#anchor === null || this.#anchor > this.stepCount) this.#anchor = this.#at;
    const row = this.rows[this.#at];
    row.querySelector("input").checked = true;
    row.querySelector("label").after(this.types);
    this.types.hidden = false;
    this.#show();
    row.querySelector("input").focus();
    row.scrollIntoView({ block: "nearest" });
  }

  move(by, options) {
    this.select(this.#at === null ? 0 : this.#at + by, options);
  }

  #selectedSteps() {
    if (this.rows[this.#at].dataset.step === WHOLE_CHAIN) return [];
    const first = Math.min(this.#anchor, this.#at);
    return Array.from({ length: Math.abs(this.#anchor - this.#at) + 1 }, (_, n) => first + n);
  }

  // Errors

  toggleType(type) {
    if (this.#at === null) return this.select(0);
    if (isPressed(this.noError)) {
      for (const hidden of this.#all(".mark")) this.#remove(hidden);
      this.noError.ariaPressed = false;
    }
    const steps = this.#selectedSteps();
    const marked = this.#markedHere(type);
    if (marked) {
      this.#remove(marked);
    } else {
      const description = this.#setAside.get(`${type} ${steps}`) ?? "";
      this.#add({ type, steps, description }).querySelector("textarea").focus();
    }
    this.#changed();
  }

  toggleNoError() {
    this.noError.ariaPressed = !isPressed(this.noError);
    this.noError.focus();
    this.#changed();
  }

  #errors() {
    return isPressed(this.noError) ? [] : this.#all(".mark");
  }

  #markedHere(type) {
    const steps = this.#selectedSteps();
    return this.#errors().findLast((error) => {
      const own = stepsOf(error);
      return error.dataset.type === type && (steps.length ? steps.every((n) => own.includes(n)) : !own.length);
    });
  }

  #add({ type, steps, description }) {
    const error = this.#one("#mark").content.firstElementChild.cloneNode(true);
    const { name, colour } = this.#all("#types button").find((pill) => pill.dataset.type === type).dataset;
    error.dataset.type = type;
    error.classList.add(colour);
    error.querySelector("b").textContent = name;
    error.querySelector("textarea").value = description;
    error.querySelector("textarea").ariaLabel = `Describe the error: ${name}`;
    for (const box of error.querySelectorAll("input")) box.checked = steps.includes(Number(box.value));
    this.rows.at(steps.length ? Math.max(...steps) : -1).append(error);
    return error;
  }

  #remove(error) {
    this.#setAside.set(`${error.dataset.type} ${stepsOf(error)}`, error.querySelector("textarea").value);
    error.remove();
  }

  // The correction

  /** Go to the answer. Of two, take the other, and say that nothing is left to choose. */
  changeAnswer() {
    const options = this.#all("[name=answer][type=radio]");
    if (options.length === 2) {
      options.find((option) => !option.checked).checked = true;
      this.#changed();
    }
    this.focus("answer");
    return options.length === 2;
  }

  /** Put the caret at the end of an error's step, wherever edits have moved that line. */
  correct(error) {
    const step = stepsOf(error).find(Boolean);
    const lines = this.correction.value.split("\n");
    const text = this.original.steps[step - 1];
    // Its own line first, since models repeat themselves.
    const moved = lines[step - 1] === text ? -1 : lines.indexOf(text);
    const caret = lines.slice(0, moved < 0 ? step : moved + 1).join("\n").length;
    this.correction.setSelectionRange(caret, caret);
    this.correction.focus();
  }

  /** Select the step at the caret, however it wraps, or everything once that is selected. */
  widenSelection() {
    const { value, selectionStart, selectionEnd } = this.correction;
    const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
    const end = `${value}\n`.indexOf("\n", start);
    const isInside = selectionEnd <= end && selectionEnd - selectionStart < end - start;
    if (isInside) this.correction.setSelectionRange(start, end);
    else this.correction.select();
  }

  #writeCorrection({ answer, steps }) {
    const options = this.#all("[name=answer][type=radio]");
    for (const option of options) option.checked = option.value === answer;
    if (!options.length) this.form.elements.answer.value = answer ?? "";
    this.correction.value = steps.join("\n");
  }

  #reset() {
    const edited = this.read().correction;
    const isUndo = this.beforeReset && !changesIn(this.original, edited).length;
    this.#writeCorrection(isUndo ? this.beforeReset : this.original);
    this.beforeReset = isUndo ? null : edited;
    this.#changed();
  }

  // The parts are those of `annotations.checks`.
  focus(part) {
    if (part === "errors") return this.select(this.#at ?? 0, { extend: this.#anchor !== this.#at });
    const descriptions = this.#all(".mark textarea");
    const fields = {
      subquestions: this.subquestions,
      description: descriptions.toSorted((a, b) => a.value.trim().length - b.value.trim().length)[0],
      answer: this.#one("[name=answer]:checked") ?? this.#one("[name=answer]"),
      correction: this.correction,
    };
    fields[part]?.focus();
    // A typed answer is short, and is replaced sooner than edited.
    if (fields[part]?.type === "text") fields[part].select();
  }

  #click(event) {
    const button = event.target.closest("button");
    const error = event.target.closest(".mark");
    const label = event.target.closest(".step > label");
    if (label && event.shiftKey) {
      event.preventDefault();
      this.select(this.rows.indexOf(label.parentElement), { extend: true });
    } else if (event.target.name === "step") {
      this.select(this.rows.indexOf(label.parentElement));
    } else if (button?.dataset.type) {
      this.toggleType(button.dataset.type);
    } else if (button?.dataset.part) {
      this.focus(button.dataset.part);
    } else if (button === this.noError) {
      this.toggleNoError();
    } else if (button?.id === "reset") {
      this.#reset();
    } else if (button?.matches(".another")) {
      this.#add({ type: error.dataset.type, steps: stepsOf(error), description: "" }).querySelector("textarea").focus();
      this.#changed();
    } else if (button?.matches(".remove")) {
      this.select(this.rows.indexOf(error.parentElement));
      this.#remove(error);
      this.#changed();
    }
  }

  #changed() {
    this.#show();
    this.onChange();
  }

  #show() {
    const selected = this.#at === null ? [] : this.#selectedSteps();
    const faulted = this.#errors().flatMap(stepsOf);
    for (const [index, row] of this.rows.entries()) {
      row.classList.toggle("selected", index === this.#at || selected.includes(index));
      row.classList.toggle("faulted", faulted.includes(index));
    }
    for (const pill of this.types.children) {
      pill.ariaPressed = this.#at !== null && Boolean(this.#markedHere(pill.dataset.type));
    }
    for (const error of this.#all(".mark")) {
      error.hidden = isPressed(this.noError);
      const names = stepsOf(error).map((step) => (step ? `step ${step}` : "the answer"));
      error.querySelector("summary").textContent = names.join(", ") || "whole chain";
    }
    const changes = changesIn(this.original, this.read().correction);
    this.#one("#changes").replaceChildren(...(changes.length ? changes : ["None yet."]));
    this.#one("#reset").hidden = !changes.length && !this.beforeReset;
    this.#one("#reset").textContent = changes.length ? "Reset" : "Undo the reset";
  }

  #one(selector) {
    return this.form.querySelector(selector);
  }

  #all(selector) {
    return [...this.form.querySelectorAll(selector)];
  }
}

const isPressed = (button) => button.ariaPressed === "true";
const stepsOf = (error) => [...error.querySelectorAll(":checked")].map((box) => Number(box.value));
export const filled = (lines) => lines.map((line) => line.trim()).filter(Boolean);

// The live word diff

// Han and kana have no spaces between their words, so each character stands alone.
const WORD = /\s*(?:[\u3040-\u30ff\u3400-\u9fff]|(?:(?![\u3040-\u30ff\u3400-\u9fff])[\p{L}\p{N}\p{M}])+|\S)/gu;
// Matching is quadratic. Past this, a passage is shown as replaced whole.
const MOST_PAIRS = 1_000_000;

/** A paragraph for the answer if it changed, and one for each changed line or run of lines. */
function changesIn(before, after) {
  const wordsOf = (lines) => lines.join("\n").match(WORD) ?? [];
  const paragraphs = runs(filled(before.steps), filled(after.steps))
    .filter(({ same }) => !same.length)
    .flatMap(({ del, ins }) => (del.length === ins.length ? del.map((line, n) => [[line], [ins[n]]]) : [[del, ins]]))
    .map(([old, now]) => runs(wordsOf(old), wordsOf(now)));
  if (before.answer !== after.answer) {
    paragraphs.unshift([{ same: ["Answer: "] }, { del: [before.answer ?? ""], ins: [after.answer ?? ""] }]);
  }
  return paragraphs.map((pieces) => {
    const paragraph = Object.assign(document.createElement("p"), { dir: "auto" });
    for (const [kind, words] of pieces.flatMap(Object.entries)) {
      const [, space, text] = words.join("").match(/^(\s*)(.*)$/s);
      const tag = kind === "same" ? "span" : kind;
      if (text) paragraph.append(space, Object.assign(document.createElement(tag), { textContent: text }));
    }
    return paragraph;
  });
}

/** Split two lists into runs that they share and runs that they don't, keeping the most. */
function runs(old, now) {
  if (old.length * now.length > MOST_PAIRS) return [{ same: [], del: old, ins: now }];
  const [a, b] = [old, now].map((items) => items.map((item) => item.trim()));
  const kept = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      kept[i][j] = a[i] === b[j] ? kept[i + 1][j + 1] + 1 : Math.max(kept[i + 1][j], kept[i][j + 1]);
    }
  }
  const found = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const isSame = a[i] === b[j];
    if (!found.length || isSame !== found.at(-1).same.length > 0) found.push({ same: [], del: [], ins: [] });
    const run = found.at(-1);
    if (isSame) run.same.push(now[j++]), i++;
    else if (j === b.length || (i < a.length && kept[i + 1][j] >= kept[i][j + 1])) run.del.push(old[i++]);
    else run.ins.push(now[j++]);
  }
  return found;
}
