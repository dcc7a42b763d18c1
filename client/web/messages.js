// The feed of messages, the banner, and the scene's line for newcomers.
import { byId, element, setText } from "./dom.js";
import { plain } from "./format.js";
import { colorOf, playerColor } from "./palette.js";

const MAX_MESSAGES = 6;
const MESSAGE_TIME = 12_000;
const BANNER_TIME = 2200;
const MAX_BANNER_LENGTH = 60;
const ABOUT_TIME = 12_000;
// In a larger room, comings and goings would drown everything else.
const MOST_PLAYERS_ANNOUNCED = 16;

/** @param {string} text @param {"" | "aside" | "fault"} tone @param {Node[]} speaker */
export function showMessage(text, tone, ...speaker) {
  const feed = byId("messages");
  const line = element("li", tone, ...speaker, text);
  feed.append(line);
  while (feed.children.length > MAX_MESSAGES) feed.children[0].remove();
  const fade = { delay: MESSAGE_TIME, duration: 400 };
  line.animate({ opacity: [1, 0] }, fade).onfinish = () => line.remove();
}

/** @param {Error} error */
export const showFault = (error) => showMessage(error.message, "fault");

/** @param {string} text */
function showBanner(text) {
  const banner = byId("banner");
  setText(banner, text);
  for (const old of banner.getAnimations()) old.cancel();
  banner.animate({ opacity: [0, 1, 1, 0], offset: [0, 0.06, 0.8, 1] }, BANNER_TIME);
}

/**
 * A player's mover's colour, if it has one in view.
 * @param {import("./viewer.js").Viewer} viewer
 * @param {number} player
 */
export function colorOfPlayer(viewer, player) {
  const mover = viewer.world.find(viewer.players.get(player)?.mover ?? 0);
  return mover ? colorOf(mover) : playerColor(player);
}

/** @param {import("./viewer.js").Viewer} viewer */
export function startMessages(viewer) {
  const { client } = viewer;
  client.on("message", (event) => {
    const text = plain(event.data);
    if (event.player) {
      const speaker = element("bdi", "", event.name);
      speaker.style.color = colorOfPlayer(viewer, event.player);
      return showMessage(` ${text}`, "", speaker);
    }
    showMessage(text, "");
    if (typeof event.data === "string" && text.length <= MAX_BANNER_LENGTH) showBanner(text);
  });
  for (const [kind, verb] of [["join", "joined"], ["leave", "left"]]) {
    client.on(kind, (event) => {
      const isNews = event.role === "player" && event.player !== viewer.player;
      if (isNews && viewer.world.players <= MOST_PLAYERS_ANNOUNCED)
        showMessage(` ${verb}`, "aside", element("bdi", "", event.name));
    });
  }
  client.on("error", ({ message }) => showMessage(plain(message), "fault"));

  const stopHinting = client.on("geometry", () => {
    if (!viewer.isSeated) return;
    const means = matchMedia("(pointer: coarse)").matches ? "the stick" : "WASD or the arrows";
    showMessage(`Push with ${means}, or drag a mover.`, "");
    stopHinting();
  });

  const about = byId("about");
  client.on("geometry", ({ about: text = "" }) => {
    if (text === about.textContent) return;
    setText(about, text);
    about.hidden = !text;
    for (const old of about.getAnimations()) old.cancel();
    const fade = { delay: ABOUT_TIME, duration: 400 };
    about.animate({ opacity: [1, 0] }, fade).onfinish = () => (about.hidden = true);
  });

  const field = byId("chat-text", HTMLInputElement);
  byId("chat").onsubmit = (event) => {
    event.preventDefault();
    if (field.value.trim()) client.say(field.value).catch(showFault);
    field.value = "";
    field.blur();
  };
}
