/** Times on the viewer's clock, in the words of labsite/accounts/clock.py. */

export const VIEWER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Making a format costs far more than using it, so each zone's is kept. @type {Record<string, Intl.DateTimeFormat>} */
const formats = {};

/** @param {Date | string} moment @param {string} timeZone */
function partsOf(moment, timeZone) {
  // British English would write "Sept".
  formats[timeZone] ??= new Intl.DateTimeFormat("en-US", {
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
    timeZone,
  });
  return Object.fromEntries(formats[timeZone].formatToParts(new Date(moment)).map(({ type, value }) => [type, value]));
}

/** As in "14:00". @param {Date | string} moment */
export function timeWords(moment, zone = VIEWER_ZONE) {
  const { hour, minute } = partsOf(moment, zone);
  return `${hour}:${minute}`;
}

/** As in "Tue 5 Jan 2027". @param {Date | string} moment */
export function dayWords(moment, zone = VIEWER_ZONE) {
  const { weekday, day, month, year } = partsOf(moment, zone);
  return `${weekday} ${day} ${month} ${year}`;
}

/** As in "Tue 5 Jan 2027, 14:00". @param {Date | string} moment */
export const whenWords = (moment, zone = VIEWER_ZONE) => `${dayWords(moment, zone)}, ${timeWords(moment, zone)}`;

/** As in "14:00" for today, or else "14:00 on Tue 5 Jan 2027". @param {Date | string} moment */
export const soonWords = (moment) =>
  dayWords(moment) === dayWords(new Date()) ? timeWords(moment) : `${timeWords(moment)} on ${dayWords(moment)}`;

/** As in "Tue 5 Jan 2027, 14:00 to 15:30". @param {{start: Date | string, end: Date | string}} span */
export function spanWords({ start, end }, zone = VIEWER_ZONE) {
  const sameDay = dayWords(start, zone) === dayWords(end, zone);
  return `${whenWords(start, zone)} to ${(sameDay ? timeWords : whenWords)(end, zone)}`;
}
