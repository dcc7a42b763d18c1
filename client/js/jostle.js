// The JavaScript client of Jostle, for browsers and Node. The manual is docs/javascript.md.
// What this file exports is the whole public API.
import { Client } from "./jostle/client.js";
import { warnOfUnknown } from "./jostle/helpers.js";
import { socketUrl } from "./jostle/socket.js";

export { JostleError } from "./jostle/error.js";

/** @typedef {import("./jostle/types.js").Part} Part */
/** @typedef {import("./jostle/types.js").Point} Point */
/** @typedef {import("./jostle/types.js").Vector} Vector */
/** @typedef {import("./jostle/types.js").Fields} Fields */
/** @typedef {import("./jostle/types.js").RoomEvent} RoomEvent */
/** @typedef {import("./jostle/types.js").Status} Status */
/** @typedef {import("./jostle/types.js").View} View */
/** @typedef {import("./jostle/types.js").ConnectOptions} ConnectOptions */
/** @typedef {import("./jostle/types.js").JoinOptions} JoinOptions */
/** @typedef {import("./jostle/types.js").You} You */
/** @typedef {import("./jostle/types.js").Mover} Mover */
/** @typedef {import("./jostle/types.js").Contact} Contact */
/** @typedef {import("./jostle/types.js").World} World */
/** @typedef {import("./jostle/types.js").Shape} Shape */
/** @typedef {import("./jostle/types.js").Medium} Medium */
/** @typedef {import("./jostle/types.js").Named} Named */
/** @typedef {import("./jostle/types.js").Geometry} Geometry */
/** @typedef {import("./jostle/types.js").Stats} Stats */
/** @typedef {import("./jostle/types.js").Board} Board */
/** @typedef {import("./jostle/types.js").Player} Player */
/**
 * @template {Fields} [State=Fields]
 * @typedef {Client<State>} JostleClient
 */

/**
 * Connects to a daemon's web port. Once connected, the client reconnects by itself.
 * @template {Fields} [State=Fields] The keys of the room's state.
 * @param {ConnectOptions | string | URL} [where] Options, or just the `url`.
 * @returns {Promise<Client<State>>}
 */
export function connect(where = {}) {
  return new Promise((resolve, reject) => {
    const options = typeof where === "string" || where instanceof URL ? { url: where } : where;
    warnOfUnknown("connect", options, ["url", "token", "password", "identity"]);
    /** @type {Client<State>} */
    const client = new Client(options, socketUrl(options.url), (error) =>
      error ? reject(error) : resolve(client),
    );
  });
}
