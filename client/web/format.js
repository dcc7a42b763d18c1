// Numbers and names, for people.

/** Three digits, and a unit. @param {number} value @param {string} unit */
export function quantity(value, unit) {
  const digits = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${value.toFixed(digits)} ${unit}`;
}

/** The same, with a prefix for large values. @param {number} value @param {string} unit */
export function prefixed(value, unit) {
  const power = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 0), 3);
  return quantity(value / 1000 ** power, ["", "k", "M", "G"][power] + unit);
}

/** @param {number} seconds */
export function minutes(seconds) {
  const tenths = Math.floor(Math.max(seconds, 0) * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** Any JSON value, as text of a bounded length. @param {unknown} value */
export function plain(value, most = 200) {
  const shown = typeof value === "number" ? Number(value.toFixed(3)) : value;
  const text = typeof shown === "string" ? shown : String(JSON.stringify(shown));
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** @param {import("./jostle.js").Mover} mover */
export const titleOf = ({ label, name, kind = "mover", id }) => label ?? name ?? `${kind} ${id}`;
