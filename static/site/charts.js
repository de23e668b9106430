/** Plotly charts in the page's colours. The library is large, so it loads when a chart first comes near. */

import { element } from "./dom.js";

/** Told apart by people with any kind of colour vision, on light and on dark. */
export const SERIES = ["#1f9e6a", "#d9822b", "#4a8fe0", "#b266c9", "#8a9490", "#d1495b"];
const FONT = { family: "system-ui, sans-serif", size: 12 };

/** @type {Promise<any> | undefined} */
let library;
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
/** @type {Map<HTMLElement, [object[], Record<string, any>]>} */
const drawn = new Map();
darkScheme.addEventListener("change", () => drawn.forEach(([traces, layout], box) => plot(box, traces, layout)));

function plotly() {
  library ??= new Promise((resolve, reject) => {
    const script = element("script", { src: new URL("../plotly/plotly.min.js", import.meta.url).href });
    script.addEventListener("load", () => resolve(/** @type {any} */ (window).Plotly));
    script.addEventListener("error", () => reject(new Error("The charts could not be loaded. Reload the page.")));
    document.head.append(script);
  });
  return library;
}

/**
 * Plotly reads tags and links in every label, so people's words go through this.
 * @param {string} words
 */
export function asText(words) {
  return words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** @param {string} name of a custom property of the stylesheet */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * @param {Record<string, any>} layout
 * @param {string} line the colour of the grid
 */
function withAxes(layout, line) {
  /** @param {Record<string, any>} options */
  const axis = ({ title, ...options } = {}) => ({
    title: { text: title },
    gridcolor: line,
    zerolinecolor: line,
    automargin: true,
    ...options,
  });
  const { scene } = layout;
  return {
    colorway: SERIES,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
    ...(scene && { scene: { ...scene, xaxis: axis(scene.xaxis), yaxis: axis(scene.yaxis), zaxis: axis(scene.zaxis) } }),
  };
}

/**
 * Saves a chart dark on white, with its title. The file says so if the chart is inside a `data-simulated`.
 * @param {HTMLElement} box
 */
async function saveAsSvg(box) {
  const [data, layout] = drawn.get(box) ?? [[], {}];
  const caption = box.parentElement?.querySelector("figcaption, h2");
  const name = caption?.firstChild?.textContent?.trim() || "Chart";
  const title = [name, caption?.querySelector("select")?.selectedOptions[0]?.text.toLowerCase()]
    .filter(Boolean)
    .join(", ");
  const simulated = Boolean(box.closest("[data-simulated]"));
  const [paper, ink] = box.matches(".on-black") ? ["#000", "#fff"] : ["#fff", "#171c1a"];
  const onPaper = {
    ...withAxes(layout, "#d9dddb"),
    title: { text: asText(simulated ? `${title} (simulated rig)` : title), x: 0.02, y: 0.97, font: { size: 15 } },
    paper_bgcolor: paper,
    plot_bgcolor: paper,
    font: { ...FONT, color: ink },
    margin: { l: 16, r: 16, t: 72, b: 32 },
  };
  const size = { format: "svg", width: 720, height: 440 };
  const href = await (await plotly()).toImage({ data, layout: onPaper }, size);
  const stem = title.toLowerCase().replaceAll(/[^\p{L}\p{N}]+/gu, "-");
  element("a", { href, download: `${stem}${simulated ? "-simulated" : ""}.svg` }).click();
}

/**
 * Draws or redraws a chart, with a button that saves it, and gives its element.
 * @param {HTMLElement} box
 * @param {object[]} traces
 * @param {Record<string, any>} layout Plotly's, except that an axis's title is a plain string
 * @returns {Promise<any>}
 */
export async function plot(box, traces, layout) {
  if (!drawn.has(box)) {
    const button = element("button", { type: "button", className: "quiet small save" }, "Download SVG");
    button.addEventListener("click", () => saveAsSvg(box));
    box.after(button);
  }
  drawn.set(box, [traces, layout]);
  const themed = {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { ...FONT, color: colour("muted") },
    margin: { l: 8, r: 8, t: 8, b: 8 },
    modebar: { bgcolor: colour("surface"), color: colour("line-strong"), activecolor: colour("text") },
    // On a phone, a finger on a chart must scroll the page.
    ...(matchMedia("(pointer: coarse)").matches && !layout.scene && { dragmode: false }),
    ...withAxes(layout, colour("line")),
  };
  const modeBarButtons = [[layout.scene ? "resetCameraLastSave3d" : "resetScale2d"]];
  const config = { responsive: true, displaylogo: false, scrollZoom: false, modeBarButtons };
  const loaded = await plotly().catch((error) => {
    box.replaceChildren(element("p", { className: "notice error" }, error.message));
    throw error;
  });
  return loaded.react(box, traces, themed, config);
}

/**
 * Calls `draw` once, when an element is about to be seen.
 * @param {Element} box
 * @param {() => unknown} draw
 */
export function whenNear(box, draw) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      draw();
    },
    { rootMargin: "200px" },
  );
  observer.observe(box);
}
