/**
 * Each kind of item that a plane can hold, with its fields. The inspector, the table, scaling and the target file all
 * follow this declaration.
 *
 * @import { Item } from "./design.js"
 *
 * @typedef {object} Field
 * @property {string} key as in the target file
 * @property {string} name
 * @property {string} [unit]
 * @property {string} [help]
 * @property {{min: number, max: number, whole?: boolean, step?: number}} [bounds] a field without them is yes or no
 * @property {boolean} [free] it may be empty, which is null
 * @property {"x" | "y" | "both"} [grows] it is a length, and follows a scaling along this axis
 * @property {(item: any) => number} [read] it is worked out from other fields, and is not in the file
 * @property {(item: any, value: number) => object} [write] the fields that a new value of such a field changes
 *
 * @typedef {object} Kind
 * @property {string} noun
 * @property {"spots" | "discs" | "pictures" | "shapes" | "dark"} list where a plane of the target file has it
 * @property {Field[]} fields all but x and y
 * @property {(item: any) => number[]} size width and height in µm. A test holds the shapes' to those of the engine
 */

export const MAX_UM = 1e7;

/** Drops the dust that arithmetic leaves, and keeps nanometres. @param {number} um */
export const tidy = (um) => Math.round(um * 1000) / 1000 + 0;

/** Columns and rows, from the header of a PNG in base64. @param {string} png */
export function pngSize(png) {
  const header = new DataView(Uint8Array.from(atob(png.slice(0, 32)), (c) => c.charCodeAt(0)).buffer);
  return [header.getUint32(16), header.getUint32(20)];
}

/** @type {(key: string, name: string) => Field} */
export const position = (key, name) => ({ key, name, unit: "µm", bounds: { min: -MAX_UM, max: MAX_UM } });

/** @type {(key: string, name: string, help?: string, grows?: Field["grows"]) => Field} */
const length = (key, name, help, grows = "both") => ({
  key,
  name,
  help,
  unit: "µm",
  bounds: { min: 0.001, max: MAX_UM },
  grows,
});

/** @type {(key: string, name: string, help: string, min?: number) => Field} */
const order = (key, name, help, min = 0) => ({ key, name, help, bounds: { min, max: 50, whole: true } });

/** @type {(field: Field, axis: number) => Field} */
const sideOfPicture = ({ key, name, unit }, axis) => ({
  key,
  name,
  unit,
  bounds: { min: 2, max: MAX_UM },
  read: ({ png, pixel_um }) => tidy(pngSize(png)[axis] * pixel_um),
  write: ({ png }, um) => ({ pixel_um: um / pngSize(png)[axis] }),
});

export const X = position("x_um", "x");
export const Y = position("y_um", "y");
const WIDTH = length("width_um", "Width", undefined, "x");
const HEIGHT = length("height_um", "Height", undefined, "y");
const THICKNESS = length("thickness_um", "Thickness", "The full width at half of the peak");
const WAIST = length("waist_um", "Waist", "The radius at which the Gaussian's intensity has fallen to 1/e²");
const CHARGE = order("charge", "Charge", "The topological charge. Any value but 0 makes a vortex", -50);
/** @type {Field} */
const POWER = {
  key: "power",
  name: "Power",
  help: "Its total power, relative to the other items",
  bounds: { min: 1e-6, max: 1e30 },
};

/** @type {(waist_um: number, order: number) => number} */
const modeSide = (waist_um, rank) => 2 * waist_um * (Math.sqrt(rank + 0.5) + 1.5);

/** @param {number} um */
const square = (um) => [um, um];

/** In the order in which a plane's table lists them. @type {Record<Item["kind"], Kind>} */
export const KINDS = {
  picture: {
    noun: "picture",
    list: "pictures",
    fields: [sideOfPicture(WIDTH, 0), sideOfPicture(HEIGHT, 1), length("pixel_um", "Pixel"), POWER],
    size: ({ png, pixel_um }) => pngSize(png).map((pixels) => pixels * pixel_um),
  },
  flat_top: {
    noun: "flat-top",
    list: "shapes",
    fields: [WIDTH, HEIGHT, POWER, { key: "round", name: "Round" }],
    size: ({ width_um, height_um }) => [width_um, height_um],
  },
  line: {
    noun: "line",
    list: "shapes",
    fields: [
      length("length_um", "Length"),
      THICKNESS,
      { key: "angle_deg", name: "Angle", unit: "°", help: "Clockwise from +x", bounds: { min: -360, max: 360 } },
      POWER,
    ],
    size: ({ length_um, thickness_um, angle_deg }) =>
      [Math.cos, Math.sin].map((part) => length_um * Math.abs(part((angle_deg * Math.PI) / 180)) + 4 * thickness_um),
  },
  ring: {
    noun: "ring",
    list: "shapes",
    fields: [length("radius_um", "Radius"), THICKNESS, { ...CHARGE, free: true }, POWER],
    size: ({ radius_um, thickness_um }) => square(2 * radius_um + 4 * thickness_um),
  },
  laguerre_gauss: {
    noun: "Laguerre–Gauss beam",
    list: "shapes",
    fields: [WAIST, CHARGE, order("radial", "Radial order", "The number of dark rings"), POWER],
    size: ({ waist_um, radial, charge }) => square(modeSide(waist_um, 2 * radial + Math.abs(charge))),
  },
  hermite_gauss: {
    noun: "Hermite–Gauss beam",
    list: "shapes",
    fields: [
      WAIST,
      order("order_x", "Order in x", "The number of dark lines that x crosses"),
      order("order_y", "Order in y", "The number of dark lines that y crosses"),
      POWER,
    ],
    size: ({ waist_um, order_x, order_y }) => [modeSide(waist_um, order_x), modeSide(waist_um, order_y)],
  },
  bessel: {
    noun: "Bessel beam",
    list: "shapes",
    fields: [length("core_um", "Core", "The radius of the first dark ring, at charge 0"), WAIST, CHARGE, POWER],
    size({ core_um, waist_um, charge }) {
      const hole_um = Math.min((Math.abs(charge) * core_um) / 2.404826, waist_um * Math.sqrt(Math.abs(charge) / 2));
      return square(2 * (hole_um + 2 * waist_um));
    },
  },
  airy: {
    noun: "Airy beam",
    list: "shapes",
    fields: [
      length("scale_um", "Scale", "The main lobe is about 1.6 times as wide"),
      {
        key: "decay",
        name: "Decay",
        help: "A smaller one gives a longer tail",
        bounds: { min: 0.01, max: 1, step: 0.01 },
      },
      POWER,
    ],
    size: ({ scale_um, decay }) => square(2 * scale_um * (2.5 / decay + 2)),
  },
  dark: {
    noun: "dark region",
    list: "dark",
    fields: [WIDTH, HEIGHT],
    size: ({ width_um, height_um }) => [width_um, height_um],
  },
  disc: {
    noun: "disc",
    list: "discs",
    fields: [length("diameter_um", "Diameter"), POWER],
    size: ({ diameter_um }) => square(diameter_um),
  },
  spot: {
    noun: "spot",
    list: "spots",
    fields: [
      POWER,
      CHARGE,
      {
        key: "phase_rad",
        name: "Phase",
        unit: "rad",
        help: "Relative to the other spots that have a phase. If you leave it empty, the solver chooses it",
        bounds: { min: -1e6, max: 1e6, step: 0.1 },
        free: true,
      },
    ],
    size: () => [0, 0],
  },
};

/** @type {(field: Pick<Field, "name" | "unit">) => string} */
export const labelOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);

/** Its noun, to start a line with. @param {Item["kind"]} kind */
export const titleOf = (kind) => KINDS[kind].noun[0].toUpperCase() + KINDS[kind].noun.slice(1);

/** @type {(kind: Item["kind"], key: string) => Field | undefined} */
export const fieldOf = (kind, key) =>
  key === X.key ? X : key === Y.key ? Y : KINDS[kind].fields.find((field) => field.key === key);

/** Null where it is free. @type {(item: Item, field: Field) => number | boolean | null} */
export const valueOf = (item, { key, read }) => (read ? read(item) : (Reflect.get(item, key) ?? null));

/** An item with no such field stays as it is. @type {(item: Item, key: string, value: any) => Item} */
export function withValue(item, key, value) {
  const field = fieldOf(item.kind, key);
  return field ? { ...item, ...(field.write?.(item, value) ?? { [key]: value }) } : item;
}
