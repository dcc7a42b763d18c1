// Getting in to the daemon: the token, the identity and the password.
import { byId, setText, tabStorage } from "./dom.js";
import { connect, JostleError } from "./jostle.js";
import { showMessage } from "./messages.js";

const THROTTLE_TIME = 1000;

/** @param {unknown} error */
export const codeOf = (error) => (error instanceof JostleError ? error.code : undefined);

/** Moves tokens out of the address bar, where they would be seen and shared. */
function takeTokens() {
  const given = new URLSearchParams(location.hash.slice(1));
  const keys = ["token", "identity"].filter((key) => given.has(key));
  for (const key of keys) tabStorage.set(key, given.get(key) ?? "");
  if (keys.length) history.replaceState(null, "", location.pathname + location.search);
  return keys.length > 0;
}

/** @param {string} complaint @returns {Promise<string>} */
function askPassword(complaint) {
  const gate = byId("gate", HTMLDialogElement);
  const field = byId("password", HTMLInputElement);
  field.value = "";
  setText(byId("gate-error"), complaint);
  gate.showModal();
  return new Promise((resolve) => (gate.onclose = () => resolve(field.value)));
}

/**
 * Connects, and checks that it may do more than that.
 * @param {import("./jostle.js").ConnectOptions} credentials
 */
async function tryToEnter(credentials) {
  const client = await connect(credentials);
  await client.command("rooms").catch((error) => {
    client.close();
    throw error;
  });
  return client;
}

/** Connects, and asks for the password for as long as the daemon wants one. */
export async function enter() {
  takeTokens();
  let token = tabStorage.get("token");
  let password = tabStorage.get("password");
  let wasTyped = false;
  addEventListener("hashchange", () => takeTokens() && location.reload());
  for (;;) {
    try {
      const client = await tryToEnter({ token, password, identity: tabStorage.get("identity") });
      if (password) tabStorage.set("password", password);
      return client;
    } catch (error) {
      const code = codeOf(error);
      if (code === "busy") {
        await new Promise((resolve) => setTimeout(resolve, THROTTLE_TIME));
      } else if (code !== "forbidden" && code !== "too_large") {
        throw error;
      } else if (token) {
        token = undefined;
        tabStorage.set("token", "");
        showMessage("The admin token was refused, so you are a guest.", "error");
      } else {
        const hint = wasTyped ? "That was not it." : password ? "The password has changed." : "";
        password = await askPassword(hint);
        wasTyped = Boolean(password);
      }
    }
  }
}
