// Times a key to the end of the first frame that shows another question. It runs in every page
// that loads, since a tool may go on to the next chain by loading one.
(selector) => {
  const question = () => {
    const element = document.querySelector(selector);
    return element?.checkVisibility() ? element.textContent.trim() : "";
  };
  // Taken now, since Potato replaces it with a function that does nothing.
  const { log } = console;
  const onTheWallClock = (time) => performance.timeOrigin + time;

  function watch() {
    const { at, before } = JSON.parse(sessionStorage.stopwatch);
    if ([before, ""].includes(question())) return requestAnimationFrame(watch);
    sessionStorage.removeItem("stopwatch");
    // A message is handled once the frame has been laid out and painted.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => log(`stopwatch ${onTheWallClock(performance.now()) - at}`);
    port2.postMessage(null);
  }

  function start(event) {
    if (!["Enter", "ArrowRight"].includes(event.key)) return;
    sessionStorage.stopwatch = JSON.stringify({ at: onTheWallClock(event.timeStamp), before: question() });
    requestAnimationFrame(watch);
  }

  if (location.protocol !== "http:") return;
  addEventListener("keydown", start, { capture: true });
  if (sessionStorage.stopwatch) requestAnimationFrame(watch);
}
