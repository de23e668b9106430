/** Times on the viewer's clock and on the rig's. */

export const VIEWER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * The viewer's wall clock, as a datetime-local field and the calendar take it.
 * @param {Date | string} moment
 */
export function wallClock(moment) {
  const date = new Date(moment);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/**
 * @param {Date | string} moment
 * @param {string} [timeZone] the viewer's by default
 */
export function timeWords(moment, timeZone) {
  return new Date(moment).toLocaleTimeString("en-GB", { hour: "2-digit", minute: "2-digit", timeZone });
}

/**
 * @param {Date | string} moment
 * @param {string} [timeZone]
 */
export function dayWords(moment, timeZone) {
  const day = new Date(moment).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone });
  return `${new Date(moment).toLocaleDateString("en-GB", { weekday: "short", timeZone })} ${day}`;
}

/**
 * @param {{start: Date | string, end: Date | string}} span
 * @param {string} [zone]
 */
export function spanWords({ start, end }, zone = VIEWER_ZONE) {
  const [first, last] = [dayWords(start, zone), dayWords(end, zone)];
  return `${first}, ${timeWords(start, zone)} to ${first === last ? "" : `${last}, `}${timeWords(end, zone)} (${zone})`;
}

/** @param {number} hours */
export function lengthWords(hours) {
  const minutes = Math.round(hours * 60);
  const parts = [
    minutes >= 60 && `${Math.floor(minutes / 60)} h`,
    (minutes % 60 || !minutes) && `${minutes % 60} min`,
  ];
  return parts.filter(Boolean).join(" ");
}
