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
export function connect<State extends Fields = import("./jostle/types.js").Fields>(where?: ConnectOptions | string | URL): Promise<Client<State>>;
export { JostleError } from "./jostle/error.js";
export type Part = import("./jostle/types.js").Part;
export type Point = import("./jostle/types.js").Point;
export type Vector = import("./jostle/types.js").Vector;
export type Fields = import("./jostle/types.js").Fields;
export type RoomEvent = import("./jostle/types.js").RoomEvent;
export type Status = import("./jostle/types.js").Status;
export type View = import("./jostle/types.js").View;
export type ConnectOptions = import("./jostle/types.js").ConnectOptions;
export type JoinOptions = import("./jostle/types.js").JoinOptions;
export type You = import("./jostle/types.js").You;
export type Mover = import("./jostle/types.js").Mover;
export type Contact = import("./jostle/types.js").Contact;
export type World = import("./jostle/types.js").World;
export type Shape = import("./jostle/types.js").Shape;
export type Medium = import("./jostle/types.js").Medium;
export type Named = import("./jostle/types.js").Named;
export type Geometry = import("./jostle/types.js").Geometry;
export type Stats = import("./jostle/types.js").Stats;
export type Board = import("./jostle/types.js").Board;
export type Player = import("./jostle/types.js").Player;
export type JostleClient<State extends Fields = import("./jostle/types.js").Fields> = Client<State>;
import { Client } from "./jostle/client.js";
