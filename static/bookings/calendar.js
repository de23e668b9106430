/** The calendar of one rig, on the viewer's clock. */

import { api } from "../site/api.js";
import { spanWords } from "../site/clock.js";
import { find } from "../site/dom.js";
import { keepFresh } from "../site/fresh.js";
import { askForDates, whichDates } from "./dates.js";
import { contentOf, eventsOf, firstFree, sketchEvent } from "./events.js";
import { shortcuts } from "./keys.js";
import { keepLengths } from "./length.js";
import { suggestNames } from "./names.js";
import { newBooking } from "./new_booking.js";
import { openedBooking } from "./opened.js";
import { failed, report, undoLast } from "./outcome.js";
import { waitList } from "./waiting.js";

const REFRESH_MS = 15_000;
const HOUR_MS = 3.6e6;
const WEEK_MS = 7 * 24 * HOUR_MS;
const VIEWS = { timeGridDay: "Day", timeGridWeek: "Week", dayGridMonth: "Month", listWeek: "List" };

const box = find("#calendar");
const rig = Number(box.dataset.rig);
const mayBook = document.querySelector("#new-booking") !== null;
const address = new URL(location.href);
const [openNew, waiting] = mayBook ? [newBooking(rig, sketch), waitList()] : [];
const openBooking = openedBooking();
let dragging = false;
/** @type {object[]} */
let events = [];
/** The times that cannot be booked, as far as they are loaded. @type {import("./events.js").Span[]} */
let barred = [];
/** The key of the event that gets the focus once the events are drawn anew. @type {string | undefined} */
let focused;

/** @param {{start: Date, end: Date}} range */
async function load({ start, end }) {
  // The next free hour may lie beyond the view.
  const query = new URLSearchParams({ start: start.toISOString(), end: new Date(+end + WEEK_MS).toISOString() });
  try {
    const agenda = await api("GET", `rigs/${rig}/calendar?${query}`);
    [events, barred] = [eventsOf(agenda), [...agenda.items, ...agenda.closed]];
    find("#stale").textContent = "";
  } catch (error) {
    // An empty calendar would pass for a free one.
    find("#stale").textContent = `Bookings may be missing here. ${error instanceof Error ? error.message : ""}`;
  }
  return events;
}

/** @param {number} [id] of the booking that gets the focus. By default, the one that has it keeps it */
function refresh(id) {
  focused =
    id?.toString() ??
    focused ??
    box.querySelector(".ec-event-body:focus [data-key]")?.getAttribute("data-key") ??
    undefined;
  calendar.refetchEvents();
}

function restoreFocus() {
  // Whoever has moved the focus out of the calendar in the meantime keeps it there.
  if (focused && (document.activeElement === document.body || box.contains(document.activeElement))) {
    const event = box.querySelector(`.ec-event-body:has([data-key="${focused}"])`);
    (event instanceof HTMLElement ? event : box).focus({ preventScroll: true });
  }
  focused = undefined;
}

/** @param {import("./events.js").Span} [span] */
function sketch(span) {
  calendar.removeEventById("sketch");
  if (span) calendar.addEvent(sketchEvent(span));
}

/**
 * @param {{event: any, revert: () => void}} change
 * @param {import("../site/openapi.js").SentChange} times
 */
async function move({ event, revert }, times) {
  const { id, start, end, repeats } = event.extendedProps.entry;
  const dates = repeats ? await whichDates("Change which dates?") : "one";
  if (!dates) return revert();
  try {
    const booking = await api("PATCH", `bookings/${id}?dates=${dates}`, { ...times, was: { start, end } });
    const others = { later: " The later dates have changed with it.", all: " All dates have changed with it." }[dates];
    report(booking.amendment ? "" : `The booking is now on ${spanWords(booking)}.${others ?? ""}`, booking);
  } catch (error) {
    revert();
    refresh();
    failed(error);
  }
}

/**
 * A slot that has begun starts now.
 * @param {{start: Date, end: Date}} span
 */
function propose({ start, end }) {
  const now = new Date();
  calendar.unselect();
  if (!openNew) return;
  if (end <= now) return failed(new Error("That time has passed. A booking may start now or later."));
  openNew({ start: start < now ? now : start, end }, () => box.querySelector(".sketch") ?? find("#new"));
}

function proposeNext() {
  const from_ms = Math.max(Date.now(), new Date(calendar.getView().currentStart).setHours(9));
  const free_ms = firstFree(barred, from_ms, HOUR_MS);
  const start_ms = free_ms < from_ms + WEEK_MS ? free_ms : from_ms;
  propose({ start: new Date(start_ms), end: new Date(start_ms + HOUR_MS) });
}

/** @param {{event: any, el: HTMLElement, jsEvent: Event}} click */
function open({ event, el, jsEvent }) {
  // The same Enter would also press the button that gets the focus.
  jsEvent.preventDefault();
  const { entry, wish } = event.extendedProps;
  if (wish) waiting?.showWish(wish, el);
  else if (entry?.id) openBooking(entry.id, el);
  else if (entry && new Date(entry.end) > new Date()) waiting?.showTaken(entry, el);
}

/** The address keeps the view, and so do the links to the other rigs. @param {{view: any}} range */
function keepView({ view }) {
  for (const link of [address, ...document.querySelectorAll(".rig-tabs a")]) {
    const url = /** @type {URL | HTMLAnchorElement} */ (link);
    const query = new URLSearchParams(url.search);
    query.set("view", view.type);
    query.set("date", view.currentStart.toLocaleDateString("sv"));
    url.search = String(query);
  }
  history.replaceState(null, "", address);
}

const askedView = Object.keys(VIEWS).find((view) => view === address.searchParams.get("view"));
const askedDate = /^2\d{3}-\d\d-\d\d$/.exec(address.searchParams.get("date") ?? "")?.[0];
const calendar = /** @type {any} */ (window).EventCalendar.create(box, {
  view: askedView ?? (matchMedia("(max-width: 40rem)").matches ? "timeGridDay" : "timeGridWeek"),
  date: askedDate ?? new Date(),
  locale: "en-GB",
  firstDay: 1,
  height: "max(28rem, 100dvh - 14rem)",
  headerToolbar: { start: "prev,next today", center: "title", end: Object.keys(VIEWS).join(",") },
  buttonText: (/** @type {object} */ words) => ({ ...words, today: "Today", ...VIEWS }),
  views: { timeGridWeek: { dayHeaderFormat: { weekday: "short", day: "numeric" } } },
  slotLabelFormat: { hour: "2-digit", minute: "2-digit" },
  noEventsContent: `Nothing is booked in this week.${mayBook ? " Press New booking to book a time." : ""}`,
  allDaySlot: false,
  nowIndicator: true,
  lazyFetching: false,
  slotEventOverlap: false,
  scrollTime: box.dataset.opens || `${Math.min(new Date().getHours(), 8)}:00`,
  snapDuration: "00:15",
  selectable: mayBook,
  longPressDelay: 400,
  eventSources: [{ events: load }],
  eventContent: contentOf,
  loading(/** @type {boolean} */ busy) {
    box.ariaBusy = String(busy);
    if (!busy) requestAnimationFrame(restoreFocus);
  },
  datesSet: keepView,
  select: propose,
  dateClick: (/** @type {{date: Date, allDay: boolean}} */ { date, allDay }) =>
    propose({ start: date, end: new Date(allDay ? new Date(date).setHours(24) : date.getTime() + HOUR_MS) }),
  eventClick: open,
  eventDrop: (/** @type {any} */ change) => move(change, { start: change.event.start, end: change.event.end }),
  eventResize: (/** @type {any} */ change) => move(change, { end: change.event.end }),
});

// The library's markup is mended for screen readers.
// It calls its grid a table, in which they would find no cell that holds a booking.
new MutationObserver(() => {
  for (const part of box.querySelectorAll("[role]:not([role=button], [role=img])")) {
    for (const name of ["role", "aria-colindex", "aria-colspan"]) part.removeAttribute(name);
  }
  for (const day of box.querySelectorAll("h4")) day.ariaLevel = "3";
  // Without a booking in it, the keyboard could not scroll it.
  box.querySelector(".ec-main")?.setAttribute("tabindex", "0");
  // An <article> may not be a button, so the part inside it takes that role.
  for (const body of box.querySelectorAll(".ec-event[role=button] > .ec-event-body")) {
    for (const name of ["role", "tabindex"]) body.parentElement?.removeAttribute(name);
    Object.assign(body, { role: "button", tabIndex: 0 });
  }
}).observe(box, { childList: true, subtree: true });

function keepCurrent() {
  // Drawing the events anew would take them from under a hand or a popover.
  if (!document.hidden && !dragging && !document.querySelector("dialog[open]")) refresh();
}

box.addEventListener("pointerdown", () => (dragging = true));
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (dragging = false));
document.addEventListener("changed", (event) => refresh(/** @type {CustomEvent} */ (event).detail));
document.addEventListener("visibilitychange", keepCurrent);
document.querySelector("#new")?.addEventListener("click", proposeNext);
setInterval(keepCurrent, REFRESH_MS);
keepFresh(REFRESH_MS);
askForDates();
keepLengths();
suggestNames();
shortcuts({
  c: proposeNext,
  z: undoLast,
  p: () => calendar.prev(),
  n: () => calendar.next(),
  t: () => calendar.setOption("date", new Date()),
  ...Object.fromEntries(
    Object.entries(VIEWS).map(([view, name]) => [name.charAt(0).toLowerCase(), () => calendar.setOption("view", view)]),
  ),
});
