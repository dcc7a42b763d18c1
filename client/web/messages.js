// The feed of messages, the banner, mistakes in the scene, and its line for newcomers.
import { byId, element, setAttribute, setText } from "./dom.js";
import { plain } from "./format.js";

const MAX_MESSAGES = 6;
const MESSAGE_TIME = 20_000;
const BANNER_TIME = 2200;
const MAX_BANNER_LENGTH = 60;
const ABOUT_TIME = 12_000;
// In a larger room, comings and goings would drown everything else.
const MOST_PLAYERS_ANNOUNCED = 16;

/** @param {string} text @param {string} tone A class. @param {Node[]} speaker */
export function showMessage(text, tone, ...speaker) {
  const feed = byId("messages");
  const line = element("li", tone, ...speaker, text);
  feed.append(line);
  while (feed.children.length > MAX_MESSAGES) feed.children[0].remove();
  const fade = { delay: MESSAGE_TIME, duration: 400 };
  line.animate({ opacity: [1, 0] }, fade).onfinish = () => line.remove();
}

/** @param {Error} error */
export const showError = (error) => showMessage(error.message, "error");

/** @param {string} text */
function showBanner(text) {
  const banner = byId("banner");
  setText(banner, text);
  for (const old of banner.getAnimations()) old.cancel();
  banner.animate({ opacity: [0, 1, 1, 0], offset: [0, 0.06, 0.8, 1] }, BANNER_TIME);
}

/** @param {import("./viewer.js").Viewer} viewer */
function startFeed(viewer) {
  const { client } = viewer;
  /** @param {import("./jostle.js").RoomEvent} event @param {string} text */
  const showSpeech = ({ name, player }, text) => {
    const speaker = element("bdi", "", name);
    speaker.style.color = viewer.colorOfPlayer(player);
    showMessage(` ${text}`, "", speaker);
  };
  client.on("chat", (event) => showSpeech(event, event.text));
  client.on("message", (event) => {
    const text = plain(event.data);
    if (event.player) return showSpeech(event, text);
    showMessage(text, "");
    if (typeof event.data === "string" && text.length <= MAX_BANNER_LENGTH) showBanner(text);
  });
  const verbs = { join: "joined", leave: "left", away: "is away", back: "is back" };
  for (const [kind, verb] of Object.entries(verbs)) {
    client.on(kind, (event) => {
      const isNews = event.role === "player" && event.player !== viewer.player;
      if (isNews && viewer.world.players <= MOST_PLAYERS_ANNOUNCED)
        showMessage(` ${verb}`, "aside", element("bdi", "", event.name));
    });
  }
  client.on("rename", ({ was, name }) => {
    if (viewer.world.players <= MOST_PLAYERS_ANNOUNCED)
      showMessage(` is now ${name}`, "aside", element("bdi", "", was));
  });
}

/** After a seek, the messages on show belong to another time in the replay. */
export function clearMessages() {
  byId("messages").replaceChildren();
  for (const animation of byId("banner").getAnimations()) animation.cancel();
}

/**
 * A mistake stays until it is mended, or dismissed.
 * @param {import("./viewer.js").Viewer} viewer
 */
function startMistakes({ client }) {
  const box = byId("mistake");
  client.on("error", ({ message }) => {
    setText(byId("mistake-text"), message);
    box.hidden = false;
  });
  client.on("mended", () => {
    box.hidden = true;
    showMessage("The files load again.", "good");
  });
  byId("dismiss").onclick = () => (box.hidden = true);
}

/** @param {import("./viewer.js").Viewer} viewer */
function startAbout({ client }) {
  const about = byId("about");
  /** @type {ReturnType<typeof setTimeout> | undefined} */ let timer;
  /** @param {boolean} isShown */
  const show = (isShown) => {
    clearTimeout(timer);
    about.hidden = !isShown;
    setAttribute(byId("show-about"), "aria-pressed", isShown);
  };
  byId("show-about").onclick = () => show(about.hidden);
  client.on("geometry", ({ about: text = "" }) => {
    if (text === about.textContent) return;
    for (const id of ["about", "goal"]) setText(byId(id), text);
    byId("show-about").hidden = byId("goal").hidden = !text;
    show(Boolean(text));
    timer = setTimeout(() => show(false), ABOUT_TIME);
  });
}

/** @param {import("./viewer.js").Viewer} viewer */
function startChat({ client }) {
  const field = byId("chat-text", HTMLInputElement);
  byId("chat").onsubmit = (event) => {
    event.preventDefault();
    const text = field.value.trim();
    field.value = "";
    field.blur();
    if (!text) return;
    (text.startsWith("/say ") ? client.say(text.slice(5)) : client.chat(text)).catch((error) => {
      field.value ||= text;
      showError(error);
    });
  };
}

/** @param {import("./viewer.js").Viewer} viewer */
export function startMessages(viewer) {
  const { client } = viewer;
  for (const start of [startFeed, startMistakes, startAbout, startChat]) start(viewer);
  const stopHinting = client.on("geometry", () => {
    if (!viewer.isSeated) return;
    const means = matchMedia("(pointer: coarse)").matches ? "the stick" : "WASD or the arrows";
    showMessage(`Push with ${means}, ${viewer.aims ? "and point to aim" : "or drag a mover"}.`, "");
    stopHinting();
  });
}
