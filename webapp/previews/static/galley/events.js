// Hear from the server when something changes, over one connection for the whole page.
const WHILE_LISTENING_MS = 30_000; // an event can be lost
const WHILE_POLLING_MS = 2000;
const AFTER_A_REFUSAL_MS = 30_000;
// Over HTTP/1.1 a browser opens six connections to a host, for all of its tabs. Tabs beyond these poll.
const MOST_CONNECTIONS = 3;

/** @type {Set<{topic: string, run: () => void}>} */
const watchers = new Set();
let [source, connectedTo, listening, attempt] = [null, "", false, 0];
let giveBack, nextTry;

/** Resolves to a function that frees the place, or to null if other tabs have all of them. */
async function takePlace() {
  if (!navigator.locks) return () => {};
  for (let place = 0; place < MOST_CONNECTIONS; place++) {
    const free = await new Promise((taken) => {
      const hold = (lock) => (lock ? new Promise(taken) : taken(null));
      navigator.locks.request(`galley-events-${place}`, { ifAvailable: true }, hold).catch(() => taken(() => {}));
    });
    if (free) return free;
  }
  return null;
}

function disconnect() {
  attempt++;
  clearTimeout(nextTry);
  source?.close();
  giveBack?.();
  [source, giveBack, connectedTo, listening] = [null, null, "", false];
}

const lookAtAll = () => watchers.forEach((each) => each.run());

function tryAgainLater() {
  disconnect();
  nextTry = setTimeout(connect, AFTER_A_REFUSAL_MS);
}

async function connect() {
  const topics = document.hidden ? [] : [...new Set([...watchers].map((each) => each.topic))].sort();
  const query = String(new URLSearchParams(topics.map((topic) => ["topic", topic])));
  if (query === connectedTo) return;
  disconnect();
  if (!query) return;
  connectedTo = query;
  const [number, free] = [attempt, await takePlace()];
  if (number !== attempt) return free?.();
  if (!free) return tryAgainLater();
  [giveBack, source] = [free, new EventSource(`/_events?${query}`)];
  source.addEventListener("listening", () => {
    listening = true;
    lookAtAll(); // for what happened before
  });
  source.addEventListener("message", ({ data }) => watchers.forEach((each) => each.topic === data && each.run()));
  source.addEventListener("error", () => {
    const wasListening = listening;
    listening = false;
    if (source.readyState === EventSource.CLOSED) tryAgainLater();
    if (wasListening) lookAtAll(); // which starts them polling
  });
}

document.addEventListener("visibilitychange", () => {
  connect();
  if (!document.hidden) lookAtAll();
});
addEventListener("pagehide", disconnect);
addEventListener("pageshow", connect);

/**
 * Calls `look` whenever `topic` may have changed, never twice at once, and by a timer if no event can arrive.
 * `look` may return the milliseconds within which it wants to be called again. Returns a function that stops it.
 */
export function watch(topic, look) {
  let timer, running, again;
  const watcher = { topic, run };
  function wait(wanted = Infinity) {
    const usual = listening || document.hidden ? WHILE_LISTENING_MS : WHILE_POLLING_MS;
    timer = setTimeout(run, Math.min(wanted, usual));
  }
  async function run() {
    if (!watchers.has(watcher)) return;
    if (running) return void (again = true);
    clearTimeout(timer);
    [running, again] = [true, false];
    const wanted = await Promise.resolve().then(look).catch(() => null);
    running = false;
    if (again) run();
    else wait(typeof wanted === "number" ? wanted : Infinity);
  }
  watchers.add(watcher);
  if (listening) run();
  else wait();
  setTimeout(connect); // once for all that start to watch together
  return () => {
    watchers.delete(watcher);
    clearTimeout(timer);
  };
}
