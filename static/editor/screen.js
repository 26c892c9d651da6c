// One chain's screen: its workspace, its draft, and what the page says of them.

import { filled } from "./correction.js";
import { Draft, post, troubleOf } from "./drafts.js";
import { Workspace } from "./workspace.js";

// Those that an annotator sees are about equally long, or a phone's header would wrap as they type.
const STATUS = {
  saved: "✓ Saved",
  lost: "✓ Saved",
  waiting: "✓ Kept here",
  saving: "Saving…",
  submitting: "Submitting…",
  kept: "Kept in this browser",
};
const KEYS_OFF = "chainmark:keys-off";
// A retry may help with these, and the work is safe meanwhile.
const PASSING = ["unreachable", "failed"];

// The annotator's choices of view, which last from one chain to the next.
export const view = { showsSource: false, showsThinking: false };

export class Screen {
  // What the server said when it last refused a request.
  refusal = null;
  // How far the page was scrolled when the screen was last frozen.
  scrolled = 0;
  #life = new AbortController();
  #focusedBefore = null;

  /** This does all that can be done before the element is on the page, so that `open` is quick. */
  constructor(element) {
    this.element = element;
    this.form = this.one("#workspace");
    this.state = JSON.parse(this.form.dataset.state);
    this.workspace = new Workspace(this.form, this.state, () => {
      this.one("#confirmed")?.remove();
      this.draft.change(this.workspace.read());
      this.#loadModules();
      this.form.dispatchEvent(new Event("workspace:change"));
    });
    this.workspace.write(this.state.work);
  }

  one(selector) {
    return this.element.querySelector(selector);
  }

  /** The element is now on the page, and the chain's time starts. */
  open() {
    const { state, workspace } = this;
    const draft = (this.draft = new Draft(state, (...news) => this.showState(...news)));
    if (workspace.thinking && view.showsThinking) workspace.thinking.open = true;
    if (draft.work !== state.work) workspace.write(draft.work);
    if (view.showsSource) this.showSource(true);
    if (workspace.correction.isEdited || this.one(".step :is(math, table, .later)")) this.#loadModules();
    this.#startPlugins();
    if (draft.isUnsaved) this.showState(draft.url ? "saving" : "kept");
    if (state.lost) this.showState("lost", state.lost);
    if (draft.leftover && gist(draft.leftover.work) === gist(draft.work)) draft.leftover.discard();
    else this.one("#leftover").hidden = !draft.leftover;

    for (const field of this.form.querySelectorAll("[data-remark]")) {
      field.value = localStorage.getItem(`chainmark:remark:${draft.key}`) ?? "";
      field.oninput = () => localStorage.setItem(`chainmark:remark:${draft.key}`, field.value);
      if (field.value) field.closest("[hidden]")?.removeAttribute("hidden");
    }
    this.one("#keys-on").checked = !localStorage.getItem(KEYS_OFF);
    this.one("#keys-on").onchange = ({ target }) => localStorage.setItem(KEYS_OFF, target.checked ? "" : "yes");
    this.#focusFirst();
  }

  /** The screen will not be shown again. */
  close() {
    this.#life.abort();
  }

  #focusFirst() {
    const reference = this.one("#reference");
    if (reference) {
      reference.focus();
      // After htmx has scrolled the new screen to its top.
      requestAnimationFrame(() => reference.scrollIntoView({ block: "nearest" }));
      return;
    }
    this.workspace.focus(this.state.starts_at);
    // The question is read first, wherever the focus is.
    for (const scroller of [window, this.one(".side")]) scroller.scrollTo(0, 0);
  }

  /** A plug-in is a script that is loaded only where the server names it. */
  #startPlugins() {
    const { form, workspace, draft, state } = this;
    const context = { form, workspace, draft, post, signal: this.#life.signal };
    for (const [name, options] of Object.entries(state.plugins)) {
      import(`${state.scripts_url}${name}.js`).then((plugin) => context.signal.aborted || plugin.start({ ...context, options }));
    }
  }

  async #loadModules() {
    const { form, state } = this;
    const [differ, rendering] = await lazyModules(state.scripts_url);
    const { correction } = this.workspace;
    if (correction.differ || this.#life.signal.aborted) return;
    correction.differ = differ;
    correction.renderer = new rendering.Renderer(form, state.original.steps, async (texts) => {
      const { status, text } = await post(state.render_url, { texts: JSON.stringify(texts) });
      return status === 200 ? JSON.parse(text).html : null;
    });
    if (correction.isEdited) correction.draw();
  }

  get hasTrouble() {
    return Boolean(this.one("#trouble > :not([hidden])"));
  }

  showState(name, details) {
    const trouble = this.one(`#trouble [data-trouble="${name}"]`);
    this.one("#no-copy").hidden = this.draft.hasCopy || !(trouble || name === "kept");
    if (["saving", "waiting"].includes(name) && this.hasTrouble) return;
    this.refusal = details;
    const [status, text] = [this.one("#status"), STATUS[name] ?? "Not saved"];
    // A screen reader would say it again at each key.
    if (status.textContent !== text) status.textContent = text;
    status.className = `toned ${STATUS[name] ? "good" : "bad"}`;
    for (const notice of this.one("#trouble").children) notice.hidden = notice !== trouble;
    if (details) trouble.querySelector("p").textContent = details.message;
  }

  showSource(isOn) {
    view.showsSource = isOn;
    this.form.classList.toggle("shows-source", isOn);
    this.one("#source").firstChild.textContent = isOn ? "Hide source " : "Show source ";
    for (const rendered of this.form.querySelectorAll("[data-source], [data-step] > label > .rendered")) {
      if (rendered.nextElementSibling?.matches(".source")) continue;
      const textContent = rendered.dataset.source ?? this.state.original.steps[rendered.closest(".step").dataset.step - 1];
      rendered.after(Object.assign(document.createElement("span"), { className: "text source", dir: "auto", textContent }));
    }
  }

  /** Whatever was typed while the server answers would be replaced by the answer. */
  freeze() {
    this.one("dialog[open]")?.close();
    this.#focusedBefore = document.activeElement;
    this.scrolled = scrollY;
    this.form.inert = true;
  }

  thaw(outcome) {
    this.form.inert = false;
    this.#focusedBefore.focus();
    this.draft.resume(outcome);
  }

  fail(reply) {
    this.thaw();
    const [trouble, details] = troubleOf(reply);
    if (PASSING.includes(trouble)) this.one("#findings").replaceChildren(this.one("#not-sent").content.cloneNode(true));
    else this.showState(trouble, details);
  }
}

const gist = ({ subquestions, errors, correction }) =>
  JSON.stringify([filled(subquestions), errors, correction?.answer, correction?.text ?? filled(correction?.steps ?? [])]);

// Diffs and lazy rendering are left out of the first load, which a plain chain does not need them for.
let modules = null;

const lazyModules = (url) => (modules ??= importUntilLoaded(url));

async function importUntilLoaded(url) {
  for (let attempt = 0; ; attempt++) {
    try {
      // The browser remembers a failed import, so a retry needs another address.
      return await Promise.all(["diff", "rendering"].map((name) => import(`${url}${name}.js${attempt ? `?${attempt}` : ""}`)));
    } catch {
      await new Promise((resolve) => setTimeout(resolve, 2_000));
    }
  }
}
