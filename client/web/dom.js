// Small helpers for the page. Text only ever enters it as text nodes.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id @param {new () => T} [type]
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (found);
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} color */
export function swatch(color) {
  const dot = element("i", "");
  dot.style.background = color;
  return dot;
}

/** Spares the page a layout when nothing has changed. @param {Element} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {Element | null} node @param {string} name @param {unknown} value */
export function setAttribute(node, name, value) {
  if (node?.getAttribute(name) !== String(value)) node?.setAttribute(name, String(value));
}

/**
 * Sizes a canvas to its box, and returns a pen that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function penFor(canvas, isOpaque = false) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const density = Math.min(devicePixelRatio, 2);
  const [columns, rows] = [Math.round(width * density), Math.round(height * density)];
  if (canvas.width !== columns || canvas.height !== rows)
    [canvas.width, canvas.height] = [columns, rows];
  const pen = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { alpha: !isOpaque })
  );
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.lineCap = pen.lineJoin = "round";
  return { pen, width, height };
}

/** Storage can be forbidden, and the viewer works without it. @param {() => Storage} open */
function safely(open) {
  /** @template T @param {(storage: Storage) => T} action */
  const attempt = (action) => {
    try {
      return action(open());
    } catch {
      return undefined;
    }
  };
  /** @param {string} key */
  const scoped = (key) => `jostle ${location.pathname} ${key}`;
  return {
    /** @param {string} key */
    get: (key) => attempt((storage) => storage.getItem(scoped(key))) || undefined,
    /** @param {string} key @param {string} value */
    set: (key, value) => attempt((storage) => storage.setItem(scoped(key), value)),
  };
}

export const tabStorage = safely(() => sessionStorage);
export const lastingStorage = safely(() => localStorage);

/** Changes the address without loading it. @param {string} key @param {string | undefined} value */
export function setParameter(key, value) {
  const url = new URL(location.href);
  if (value) url.searchParams.set(key, value);
  else url.searchParams.delete(key);
  history.replaceState(null, "", url);
}
