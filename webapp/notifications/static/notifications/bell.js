// The bell in the top bar: how many notifications are unread, the latest ones, and a note when one arrives.
import { call } from "../galley/api.js";
import { h, onKeys } from "../galley/dom.js";
import { watch } from "../galley/events.js";
import { say } from "../galley/say.js";

const SHOWN = 8;
const NOTE_MS = 8000;
const DATES = new Intl.DateTimeFormat(document.documentElement.lang, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hour12: false });
const bell = document.querySelector("[data-bell]");
const toast = document.querySelector("[data-toast]");
const part = (name) => bell.querySelector(`[data-${name}]`);
let [newest, drawn, asked] = [null, "", 0];
let hideNote;

// If this is lost, they are only still unread.
const markRead = (which) => call("POST", "/notifications/read", which).catch(() => {});

function link({ id, url, read, headline, created_at, project, label, title, excerpt }) {
  // Its path alone, since the reader may have come by another name of this server.
  const { pathname, hash } = new URL(url);
  const onclick = () => {
    bell.open = false;
    toast.replaceChildren();
    // Another workspace marks its notifications as it opens, but this one is not opened again.
    if (pathname === location.pathname) markRead({ ids: [id] }).then(refresh);
  };
  const href = pathname === location.pathname && hash ? hash : pathname + hash;
  const time = h("time", { class: "muted", datetime: created_at }, DATES.format(new Date(created_at)));
  const lines = [h("b", {}, headline), time, h("span", { class: "muted" }, `${project} · ${label} ${title}`), excerpt && h("span", {}, excerpt)];
  return h("a", { href, onclick, class: read ? "notification" : "notification unread", "data-id": id }, lines);
}

function draw({ unread, notifications }) {
  const focused = document.activeElement.closest("[data-bell] [data-id]")?.dataset.id;
  Object.assign(part("unread"), { hidden: !unread, textContent: unread > 99 ? "99+" : unread });
  bell.querySelector("summary").ariaLabel = unread ? say("Notifications: {count} unread", { count: unread }) : say("Notifications");
  part("read-all").hidden = !unread;
  part("nothing").hidden = notifications.length > 0;
  bell.querySelector("ul").replaceChildren(...notifications.map((each) => h("li", {}, link(each))));
  bell.querySelector(`[data-id="${focused}"]`)?.focus();
}

function announce(notification) {
  clearTimeout(hideNote);
  toast.replaceChildren(link(notification));
  hideNote = setTimeout(() => toast.replaceChildren(), NOTE_MS);
}

async function refresh() {
  if (document.hidden) return;
  const number = ++asked;
  const answer = await call("GET", `/notifications?limit=${SHOWN}`).catch(() => null);
  if (!answer || number !== asked || JSON.stringify(answer) === drawn) return;
  const [latest] = answer.notifications;
  const isFirstLook = newest === null;
  if (!isFirstLook && latest?.id > newest && !latest.read && !bell.open) announce(latest);
  [newest, drawn] = [Math.max(newest, latest?.id ?? 0), JSON.stringify(answer)];
  draw(answer);
  // Whoever opens a workspace sees what had happened there.
  const preview = document.querySelector("[data-margin]")?.dataset.key;
  if (isFirstLook && answer.unread && preview) await markRead({ preview, through: newest }).then(refresh);
}

function step(event) {
  const by = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 }[event.key];
  if (!bell.open || !(by || event.key === "Escape")) return;
  event.preventDefault();
  event.stopPropagation(); // the page under it has its own use for these keys
  const links = [...bell.querySelectorAll("a")];
  if (by) return links.at((links.findIndex((each) => each === document.activeElement) + by) % links.length).focus();
  bell.open = false;
  bell.querySelector("summary").focus();
}

if (bell) {
  part("read-all").addEventListener("click", () => markRead({ through: newest }).then(refresh));
  bell.addEventListener("keydown", step);
  onKeys({
    b: () => {
      bell.open = !bell.open;
      bell.querySelector(bell.open ? "a" : "summary").focus();
    },
  });
  refresh();
  watch("notifications:me", refresh);
}
