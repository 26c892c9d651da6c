// Keeping work safe: in this browser at once, and on the server from time to time.
// The protocol's other half is annotation/services/editor/drafts.py.

// The browser has each keystroke, so a save waits for a pause in the work, or at most this long.
const PAUSE_BEFORE_SAVE = 10_000;
const LONGEST_UNSAVED = 30_000;
// For a save that has a reason not to wait.
const SOON = 700;
const RETRY_DELAY = 2_000;
const PATIENCE = 10_000;
// Reading keeps the lease too, and whoever comes back learns at once if it is lost.
const HEARTBEAT = 60_000;
// Of a longer pause, only this much counts.
const LONGEST_PAUSE = 60_000;
// A browser refuses to keep a request of over 64 KiB alive.
const LONGEST_KEPT_ALIVE = 60_000;
// Django answers 400 to a body past its limit, which is above this.
const LARGE_BODY = 1_000_000;

/** Read anew each time, since signing in again replaces the token. */
export const csrfHeader = () => ({ "X-CSRFToken": document.cookie.match(/chainmark_csrf=([^;]+)/)?.[1] ?? "" });

/** Never throws. With no reply, the status is 0. */
export async function post(url, fields, { signal, keepalive = false } = {}) {
  const body = new URLSearchParams(fields);
  const size = String(body).length;
  try {
    const response = await fetch(url, {
      method: "POST",
      body,
      // With htmx's header, an expired sign-in gets a 401 and not the sign-in page.
      headers: { ...csrfHeader(), "HX-Current-URL": location.href },
      signal: AbortSignal.any([AbortSignal.timeout(PATIENCE), signal].filter(Boolean)),
      keepalive: keepalive && size < LONGEST_KEPT_ALIVE,
    });
    return { status: response.status, text: await response.text(), size };
  } catch {
    return { status: 0 };
  }
}

export class Draft {
  tab = Math.random().toString(36).slice(2);
  // Work from an earlier visit that the server never got, and has since moved on from.
  leftover = null;
  // False if the browser's storage is full.
  hasCopy = true;
  #versionAtLoad;
  #timer = null;
  #timerEnds = Infinity;
  #pauseTimer = null;
  #lastSent = Date.now();
  #request = null;
  #flushedVersion = null;
  #lastActive = null;
  #isPaused = false;
  // Whether a copy has been stored since the work last changed.
  #isCopied = false;
  #isTooLargeToFlush = false;
  #hasFailed = false;

  /** With no `url`, as when a lead corrects, the work stays in this browser until its submit. */
  constructor({ key, url, address, tab, version, active_ms, work }, onState) {
    Object.assign(this, { key, url, address, work, onState, base: version, version, ms: active_ms });
    this.#versionAtLoad = version;
    for (const name of Object.keys(localStorage).filter((name) => name.startsWith(this.#name("")))) {
      const copy = JSON.parse(localStorage.getItem(name));
      this.ms = Math.max(this.ms, copy.active_ms);
      const isSavedAlready = copy.base === copy.version && copy.version <= version;
      const follows = copy.base >= version || (copy.tab === tab && copy.version >= version);
      if (!copy.work || isSavedAlready) {
        localStorage.removeItem(name);
      } else if (follows && !this.isUnsaved) {
        // Its tab's name comes too, since that tab's last save may still be on its way.
        Object.assign(this, { tab: copy.tab, work: copy.work, version: copy.version + 1 });
        this.#saveIn(0);
      } else {
        this.leftover = { work: copy.work, discard: () => localStorage.removeItem(name) };
      }
    }
    this.tick();
  }

  get isUnsaved() {
    return this.version > this.base;
  }

  change(work) {
    this.work = work;
    this.version++;
    this.#isCopied = false;
    this.#keepCopy();
    this.#planSave();
    if (this.url) this.onState(this.#canWait ? "waiting" : "saving");
    else this.onState("kept");
  }

  saveSoon() {
    this.#saveIn(SOON);
  }

  /** Count the time since the last sign of life, unless the page was hidden. */
  tick() {
    const now = performance.now();
    if (this.#lastActive !== null) this.ms += Math.min(now - this.#lastActive, LONGEST_PAUSE);
    this.#lastActive = document.hidden ? null : now;
    if (Date.now() - this.#lastSent >= HEARTBEAT) this.saveSoon();
  }

  /** The page is being hidden or left, and may never run again. */
  flush() {
    this.tick();
    if (this.#isPaused) return;
    // Leaving a page makes it lose the focus, hides it and ends it, one after the other.
    if (!this.#request || this.#flushedVersion !== this.version) this.#save({ keepalive: true });
    this.#keepCopy();
  }

  /** Stop saving, and return the save that goes with a submit, a skip or a dispute. */
  pause() {
    this.tick();
    this.#stop();
    this.#isPaused = true;
    return this.#message();
  }

  resume({ saved } = {}) {
    this.#isPaused = false;
    // Another chain may have been worked on meanwhile.
    this.#lastActive = document.hidden ? null : performance.now();
    if (saved && this.url) this.#acknowledge(saved);
    if (this.isUnsaved) this.#saveIn(RETRY_DELAY);
  }

  /** Replace the server's version, which the person has chosen to give up. */
  overwrite(version) {
    this.base = version;
    this.version = Math.max(this.version, version);
    this.change(this.work);
    this.saveSoon();
  }

  /** The chain leaves the page unfinished. The draft that opens it next starts from its copy. */
  leave() {
    const save = this.pause();
    this.#keepCopy();
    if (this.isUnsaved) post(this.url, { save: JSON.stringify(save) }, { keepalive: true });
  }

  close() {
    this.pause();
    localStorage.removeItem(this.#name(this.tab));
  }

  #name(tab) {
    return `chainmark:${this.key}:${tab}`;
  }

  #message() {
    const { tab, base, version } = this;
    return { work: this.isUnsaved ? this.work : null, tab, base, version, active_ms: Math.round(this.ms) };
  }

  /** Saved work stays in the copy too, since a reload may bring a page rendered before that save. */
  #keepCopy() {
    const work = this.version > this.#versionAtLoad ? this.work : null;
    // For sign-out.js, which sends the copy from some other page.
    const origin = { url: this.url, page: this.address ?? location.pathname + location.search, user: document.body.dataset.user };
    try {
      // Signing out in another tab has cleared it.
      if (this.#isCopied && !localStorage.getItem(this.#name(this.tab))) return;
      const copy = JSON.stringify({ ...this.#message(), work, ...origin });
      localStorage.setItem(this.#name(this.tab), copy);
      this.#isTooLargeToFlush = copy.length > LONGEST_KEPT_ALIVE || encodeURIComponent(copy).length > LONGEST_KEPT_ALIVE;
      this.hasCopy = this.#isCopied = true;
    } catch {
      this.hasCopy = false;
    }
  }

  get #canWait() {
    return this.hasCopy && !this.#isTooLargeToFlush && !this.#hasFailed;
  }

  #planSave() {
    if (this.#isPaused || this.#request) return;
    clearTimeout(this.#pauseTimer);
    this.#pauseTimer = setTimeout(() => this.#save(), PAUSE_BEFORE_SAVE);
    this.#saveIn(this.#canWait ? LONGEST_UNSAVED : SOON);
  }

  /** A save that is planned for sooner stays. */
  #saveIn(delay) {
    const ends = performance.now() + delay;
    if (this.#isPaused || this.#request || ends >= this.#timerEnds) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), delay);
    this.#timerEnds = ends;
  }

  #stop() {
    for (const timer of [this.#timer, this.#pauseTimer]) clearTimeout(timer);
    this.#request?.abort();
    this.#request = null;
    this.#timerEnds = Infinity;
  }

  async #save({ keepalive = false } = {}) {
    this.#stop();
    this.#lastSent = Date.now();
    if (!this.url) return;
    const sent = this.#message();
    this.#flushedVersion = keepalive ? sent.version : null;
    const request = (this.#request = new AbortController());
    const reply = await post(this.url, { save: JSON.stringify(sent) }, { signal: request.signal, keepalive });
    if (request.signal.aborted) return;
    this.#request = null;
    // A 200 says that the work is saved, but that the lease is lost.
    const isSaved = reply.status === 204 || (reply.status === 200 && reply.text.startsWith("{"));
    this.#hasFailed = !isSaved;
    const trouble = isSaved ? [] : troubleOf(reply);
    if (isSaved) this.#acknowledge(sent, reply.text && JSON.parse(reply.text));
    else this.onState(...trouble);
    // Sending the same again cannot help with these.
    const isNews = !["refused", "stale", "too-large"].includes(trouble[0]) || this.version > sent.version;
    if (!this.isUnsaved) return;
    if (isSaved) this.#planSave();
    else if (isNews) this.#saveIn(RETRY_DELAY);
  }

  #acknowledge(sent, lost) {
    this.base = sent.version;
    this.#keepCopy();
    if (lost) this.onState("lost", lost);
    else if (!this.isUnsaved) this.onState("saved");
  }
}

/** The name of what went wrong with a request, and what the server said of it. */
export function troubleOf({ status, text, size }) {
  if (status === 409) {
    const refusal = JSON.parse(text);
    return [refusal.version === null ? "refused" : "stale", refusal];
  }
  if (status === 401 || (status === 403 && !csrfHeader()["X-CSRFToken"])) return ["signed-out"];
  if (status === 413 || (status === 400 && size > LARGE_BODY)) return ["too-large"];
  // The others are a proxy's, which cannot reach the server either.
  if ([0, 200, 502, 504].includes(status)) return ["unreachable"];
  return [{ 403: "no-role", 404: "removed", 507: "disk-full" }[status] ?? "failed"];
}
