/** The chart of the lab's use. */

import { asText, plot } from "../site/charts.js";
import { find, pageData } from "../site/dom.js";

const LONGEST_LABEL = 24;
const MEASURES = { booked_h: "Booked", maintenance_h: "Maintenance", capturing_h: "Capturing" };

/** @type {Record<string, any>[]} */
const rows = pageData("usage");
const places = rows.map((_, place) => place);
const labels = rows.map(({ name }) => asText(name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL)}…` : name));
const traces = Object.entries(MEASURES).map(([key, name]) => {
  return { type: "bar", orientation: "h", name, x: rows.map((row) => row[key]), y: places };
});
const box = find("#chart");
box.style.height = `${7 + 2.5 * rows.length}rem`;
plot(box, traces, {
  xaxis: { title: "Hours", rangemode: "tozero", exponentformat: "none" },
  yaxis: { tickvals: places, ticktext: labels, autorange: "reversed" },
});
