/** A rig's agenda as EventCalendar's events. */

/** @import { Agenda, Entry, PlaceInLine } from "../site/openapi.js" */

import { dayWords, timeWords } from "../site/clock.js";
import { element } from "../site/dom.js";
import { wallClock } from "../site/fields.js";

/** @typedef {{start: Date | string, end: Date | string}} Span */

/** @type {Record<string, string>} */
const UNCONFIRMED = { pending: "Awaits approval", offered: "On offer" };

/** @param {number} hours */
export function lengthWords(hours) {
  const minutes = Math.round(hours * 60);
  const parts = [minutes >= 60 && `${Math.floor(minutes / 60)} h`, (minutes % 60 || !minutes) && `${minutes % 60} min`];
  return parts.filter(Boolean).join(" ");
}

/**
 * The earliest start of a slot that overlaps none of the spans.
 * @param {Span[]} spans
 * @param {number} from_ms
 * @param {number} length_ms
 */
export function firstFree(spans, from_ms, length_ms) {
  return spans
    .map(({ start, end }) => ({ start: new Date(start).getTime(), end: new Date(end).getTime() }))
    .toSorted((one, other) => one.start - other.start)
    .reduce((at, { start, end }) => (start < at + length_ms ? Math.max(at, end) : at), from_ms);
}

/** @param {Span} span */
const hoursOf = ({ start, end }) => `${timeWords(start)}–${timeWords(end)}`;

/**
 * EventCalendar shifts times by one fixed offset, which is wrong beyond a change of the clocks. So it gets wall times.
 * @param {Span} span
 */
function onWall({ start, end }) {
  const [from, to] = [wallClock(start), wallClock(end)];
  return { start: from, end: to > from ? to : from };
}

/** @param {Entry} entry */
function bookingEvent(entry) {
  const kind = entry.maintenance ? "Maintenance" : UNCONFIRMED[entry.state];
  const name = [kind, entry.title].filter(Boolean).join(": ") || (entry.yours ? "Your booking" : "Booked");
  const lines = [hoursOf(entry)];
  if (entry.waiting) lines.push(`${entry.waiting} waiting`);
  if (entry.holder && !entry.yours && !entry.maintenance) lines.push(entry.holder);
  lines.push(lengthWords(entry.hours));
  const tone = entry.maintenance ? "maintenance" : entry.yours ? "yours" : "taken";
  return {
    ...onWall(entry),
    startEditable: entry.may_change && new Date(entry.start) > new Date(),
    durationEditable: entry.may_change,
    classNames: [tone, entry.state, ...(entry.hours < 0.5 ? ["brief"] : [])],
    extendedProps: { entry, name, lines, key: entry.id ?? entry.start },
  };
}

/** @param {PlaceInLine} wish */
function wishEvent(wish) {
  const lines = [hoursOf(wish), `Place ${wish.place} in line`];
  const extendedProps = { wish, name: "Wait list", lines, key: `wish ${wish.id}` };
  return { ...onWall(wish), editable: false, classNames: ["wish"], extendedProps };
}

/** The time that the form for a new booking has. @param {Span} span */
export function sketchEvent(span) {
  const extendedProps = { name: "New booking", lines: [hoursOf(span)], key: "sketch" };
  return { id: "sketch", ...onWall(span), editable: false, classNames: ["sketch"], extendedProps };
}

/** @param {Agenda} agenda */
export function eventsOf({ items, wishes, closed }) {
  const shaded = closed.map((span) => ({ ...onWall(span), display: "background" }));
  return [...items.map(bookingEvent), ...wishes.map(wishEvent), ...shaded];
}

/** @param {{event: any, timeText: string}} shown */
export function contentOf({ event, timeText }) {
  /** @type {{entry?: Entry, name?: string, lines: string[], key: string}} */
  const { entry, name, lines, key } = event.extendedProps;
  if (event.display !== "auto" || !name) return event.display === "background" ? "" : timeText;
  const title = [name, ...lines, ...(entry?.repeats ? ["Repeats"] : [])].join("\n");
  const day = element("span", { className: "visually-hidden" }, dayWords(event.start));
  const heading = element("b", { title }, element("span", { className: "starts" }, `${timeWords(event.start)} `), name);
  heading.dataset.key = key;
  if (entry?.repeats) heading.prepend(element("span", { role: "img", ariaLabel: "Repeats" }, "↻ "));
  return { domNodes: [day, heading, ...lines.map((line) => element("span", { title }, line))] };
}
