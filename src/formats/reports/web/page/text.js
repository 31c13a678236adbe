// Numbers and names as they are shown.

/** @param {number} value 0xRRGGBB */
export const cssColour = (value) => "#" + value.toString(16).padStart(6, "0");

/** Ties go to the even digit, as on the command line. @param {number} value @param {number} digits */
export function fixed(value, digits) {
  const scaled = value * 10 ** digits;
  const isTie = Number.isInteger(value * 2 ** (digits + 1)) && scaled % 1 === 0.5;
  return (isTie && Math.floor(scaled) % 2 === 0 ? Math.floor(scaled) / 10 ** digits : value).toFixed(digits);
}

/** @param {number} part @param {number} whole */
export const percent = (part, whole) => fixed(whole ? (100 * part) / whole : 0, 2) + "%";

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} weight @param {{unit: string, scales?: {size: number, suffix: string}[]}} event */
export function amount(weight, { unit, scales = [] }) {
  const scale = scales.findLast(({ size }) => weight >= size) ?? scales[0];
  return scale ? fixed(weight / scale.size, scale.size > 1 ? 2 : 0) + scale.suffix : `${weight.toLocaleString("en-US")} ${unit}`.trim();
}

/** Outer scopes go first, since neighbours share them. @param {string} name @param {number} room */
export function shorten(name, room) {
  for (let scope; name.length > room && (scope = /^[^<:]*::/.exec(name)); ) name = name.slice(scope[0].length);
  if (name.length <= room) return name;
  const letters = [...name.slice(0, 2 * room + 2)];
  return letters.length > room ? letters.slice(0, room - 1).join("") + "\u2026" : name;
}

/** @template {string | number} T @param {T} a @param {T} b */
export const compare = (a, b) => (a < b ? -1 : Number(a > b));
