// Numbers and names, for people.

/** Three digits, and a unit. @param {number} value @param {string} unit */
export function quantity(value, unit) {
  const rounded = Number(value.toPrecision(3));
  const digits = rounded < 0.0005 ? 2 : Math.max(2 - Math.floor(Math.log10(rounded)), 0);
  return `${value.toFixed(digits)} ${unit}`;
}

/**
 * The same, with a prefix where the value is large or small.
 * @param {number} value @param {string} unit
 */
export function prefixed(value, unit) {
  const power = value ? Math.min(Math.max(Math.floor(Math.log10(value) / 3), -2), 3) : 0;
  return quantity(value / 1000 ** power, ["µ", "m", "", "k", "M", "G"][power + 2] + unit);
}

/** @param {number} kilograms */
export const massOf = (kilograms) =>
  kilograms < 1 ? quantity(1000 * kilograms, "g") : quantity(kilograms, "kg");

/** @param {number} seconds */
export function minutes(seconds) {
  const tenths = Math.floor(Math.max(seconds, 0) * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** @param {unknown} value @returns {value is Record<string, unknown>} */
export const isObject = (value) => typeof value === "object" && !!value && !Array.isArray(value);

/** Without braces, brackets or quotes. @param {unknown} value @returns {string} */
function inWords(value, isInside = false) {
  if (typeof value === "number")
    return String(Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(3)));
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object" || !value) return String(value ?? "");
  const parts = Object.entries(value).map(([key, member]) =>
    (isObject(value) ? `${key}: ` : "") + inWords(member, true));
  return isInside && parts.length > 1 ? `(${parts.join(", ")})` : parts.join(", ");
}

/** Any JSON value, as text of a bounded length. @param {unknown} value */
export function plain(value, most = 1024) {
  const text = inWords(value);
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** @param {import("./jostle.js").Mover} mover */
export const titleOf = ({ label, name, kind = "mover", id }) => label ?? name ?? `${kind} ${id}`;
