// Sprites and backgrounds, from the folder that the daemon serves with --www.

const MAX_PICTURES = 1024;

/** @type {Map<string, HTMLImageElement>} */
const pictures = new Map();

// That folder is at the root, and the viewer is beside it.
const FOLDER = new URL(location.pathname.replace(/viewer\/[^/]*$/, ""), location.href);

/**
 * Undefined until it has loaded, and for one that is missing.
 * @param {string | undefined} path
 */
export function pictureAt(path) {
  if (typeof path !== "string") return undefined;
  let picture = pictures.get(path);
  if (!picture && pictures.size < MAX_PICTURES) {
    picture = new Image();
    const names = path.split("/").filter(Boolean).map(encodeURIComponent);
    picture.src = new URL(`./${names.join("/")}`, FOLDER).href;
    pictures.set(path, picture);
  }
  return picture?.complete && picture.naturalWidth ? picture : undefined;
}
