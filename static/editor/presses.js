// Whether the annotator has begun on the chain that is shown. A key or a click that only repeats
// the one that brought the chain is dropped, or it might submit the chain unread.

const DOUBLE_PRESS = 500;
const MODIFIERS = ["Control", "Shift", "Alt", "Meta"];

export const arrival = { at: -Infinity, isTouched: true };
let lastKey = null;

export function noteArrival() {
  Object.assign(arrival, { at: performance.now(), isTouched: false });
}

function notePress(event) {
  // A click with no count was made by a key or a script.
  if (MODIFIERS.includes(event.key) || (event.type === "click" && !event.detail)) return;
  const isSameKey = event.code === lastKey && (event.repeat || performance.now() - arrival.at < DOUBLE_PRESS);
  if (!arrival.isTouched && (isSameKey || event.detail > 1)) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  arrival.isTouched = true;
  lastKey = event.code ?? null;
}

for (const type of ["keydown", "mousedown", "click", "input"]) window.addEventListener(type, notePress, { capture: true });
