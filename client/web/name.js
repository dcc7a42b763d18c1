// Your name: the box for it, and keeping it for the next visit.
import { byId, lastingStorage, setParameter } from "./dom.js";
import { showError, showMessage } from "./messages.js";

/** As many whole characters as fit in so many bytes. @param {string} text @param {number} bytes */
const cutToFit = (text, bytes) =>
  text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);

export class Name {
  #field = byId("name", HTMLInputElement);
  #client;
  /** The one to join under; it is always one that the daemon takes. */
  value = "";

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor({ client }) {
    this.#client = client;
    const given = new URLSearchParams(location.search).get("name") ?? lastingStorage.get("name");
    this.#field.value = this.value = this.#fit(given ?? "");
    this.#field.addEventListener("keydown", ({ key, isComposing }) => {
      if (key === "Escape") this.#field.value = this.value;
      if (key === "Enter" && !isComposing) this.#field.blur();
    });
    this.#field.onchange = () => this.take(this.#field.value);
  }

  /** @param {string} typed */
  #fit(typed) {
    const whole = typed.replaceAll("\0", "").trim();
    const name = cutToFit(whole, this.#client.daemon.limits.name_bytes);
    if (name !== whole) showMessage("That name is too long, so its end is left off.", "error");
    return name;
  }

  /** @param {string} typed */
  async take(typed) {
    const name = this.#fit(typed);
    try {
      if (name && this.#client.you) await this.#client.rename(name);
      this.value = name || this.value;
      lastingStorage.set("name", this.value);
      setParameter("name", undefined);
    } catch (error) {
      showError(/** @type {Error} */ (error));
    }
    if (document.activeElement !== this.#field) this.#field.value = this.value;
  }
}
