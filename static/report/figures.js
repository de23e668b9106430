/** The report's charts. */

import { colour, plot } from "../site/charts.js";
import { number } from "./format.js";

/** @typedef {import("./spots.js").Spot} Spot */

const MOST_MARKERS = 2000;
const COLOUR_BAR = { thickness: 12, outlinewidth: 0 };

/**
 * @param {HTMLElement} box
 * @param {(number | null)[][]} matrix
 * @param {import("./source.js").Plane[]} planes
 */
export function drawCrosstalk(box, matrix, planes) {
  const names = planes.map((plane) => String(plane.index + 1));
  const trace = {
    type: "heatmap",
    x: names,
    y: names,
    z: matrix.map((row) => row.map((share) => (share === null ? null : Math.log10(Math.max(share, 1e-4))))),
    text: matrix.map((row) => row.map((share) => (share === null ? "" : `${number(100 * share, 2)}%`))),
    texttemplate: names.length <= 8 ? "%{text}" : "",
    hovertemplate: "Plane %{y} at the spots of plane %{x}: %{text}<extra></extra>",
    hoverongaps: false,
    zmin: -4,
    zmax: 0,
    xgap: 2,
    ygap: 2,
    colorscale: "Viridis",
    colorbar: { ...COLOUR_BAR, tickvals: [-4, -3, -2, -1, 0], ticktext: ["0.01%", "0.1%", "1%", "10%", "100%"] },
  };
  const axis = { type: "category", showgrid: false, fixedrange: true };
  return plot(box, [trace], {
    xaxis: { ...axis, title: "At the spots of plane" },
    yaxis: { ...axis, title: "Light in plane", autorange: "reversed" },
  });
}

/**
 * @param {HTMLElement} box
 * @param {Spot[]} spots
 */
export function drawPowers(box, spots) {
  const many = spots.length > MOST_MARKERS;
  const traces = [
    ["Measured", "measured_power", "circle"],
    ["Predicted", "predicted_power", "diamond-open"],
  ].map(([name, column, symbol]) => {
    const shares = spots.map((spot) => spot[column] / spot.power);
    if (many) return { name, type: "histogram", x: shares, opacity: 0.7 };
    const marker = { symbol, size: spots.length > 200 ? 4 : 7 };
    const hovertemplate = "Spot %{x}: %{y:.3f}";
    return { name, mode: "markers", x: spots.map((spot) => spot.spot), y: shares, marker, hovertemplate };
  });
  const share = { title: "Power ÷ power asked for" };
  const numbered = { title: "Spot", ...(spots.length < 12 && { dtick: 1 }) };
  const axes = many ? { xaxis: share, yaxis: { title: "Spots" } } : { xaxis: numbered, yaxis: share };
  return plot(box, traces, { ...axes, barmode: "overlay" });
}

/**
 * @param {HTMLElement} box
 * @param {Spot[]} spots
 */
export function drawVolume(box, spots) {
  // With parallel rays every plane is seen from the same side, and the box's size is its zoom.
  const size = Math.min(1.3, box.clientWidth / 700);
  const seen = spots.filter((spot) => !Number.isNaN(spot.error_x_um));
  const trace = {
    type: "scatter3d",
    mode: "markers",
    // Depth lies along the screen, as it does on a bench.
    x: seen.map((spot) => spot.x_um + spot.error_x_um),
    y: seen.map((spot) => spot.z_um / 1000),
    z: seen.map((spot) => spot.y_um + spot.error_y_um),
    customdata: seen.map((spot) => spot.spot),
    hovertemplate: "Spot %{customdata}: %{marker.color:.3f}<extra></extra>",
    marker: {
      size: seen.length > 500 || size < 1 ? 2.5 : 4,
      color: seen.map((spot) => spot.measured_power / spot.power),
      colorscale: "Viridis",
      line: { width: seen.length > 500 ? 0 : 1, color: colour("line-strong") },
      colorbar: { ...COLOUR_BAR, ...(box.clientWidth < 600 ? { orientation: "h" } : { len: 0.8 }) },
    },
  };
  return plot(box, [trace], {
    scene: {
      xaxis: { title: "x (µm)", nticks: size < 1 ? 2 : 4 },
      yaxis: { title: "z (mm)", nticks: size < 1 ? 3 : 6 },
      zaxis: { title: "y (µm)", nticks: 5, autorange: "reversed" },
      aspectratio: { x: 0.5 * size, y: 4 * size, z: 0.7 },
      camera: { projection: { type: "orthographic" }, eye: { x: 3.2, y: -3.8, z: 1.1 } },
    },
  });
}
