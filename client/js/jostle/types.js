// The types that the client's users see.

/** @typedef {[number, number]} Point */
/** @typedef {readonly number[] | string} Vector `[x, y]`, or "400@30": a size at an angle. */
/** @typedef {Record<string, any>} Fields A JSON object, as docs/protocol.md describes it. */
/** @typedef {{seq: number, tick: number, event: string} & Fields} RoomEvent */
/** @typedef {"connected" | "joined" | "reconnecting" | "closed"} Status */
/** @typedef {{box?: number[], follow?: number | string, radius?: number}} View */

/**
 * @typedef {object} ConnectOptions
 * @property {string | URL} [url] The web port. Default: where this module was loaded from.
 * @property {string} [token]
 * @property {string} [password]
 * @property {string} [identity] A login service's token. Default: a guest's, which a page keeps.
 */

/**
 * @typedef {object} JoinOptions
 * @property {string} [room]
 * @property {string} [scene] Finds a match of that scene.
 * @property {boolean} [private] With `scene`: makes a private match, whose `code` you then have.
 * @property {string} [code] Joins that private match.
 * @property {Fields} [params] With `scene`: what kind of match.
 * @property {any} [data] For the rules' `on_admit` and `on_join`.
 * @property {string} [name]
 * @property {"player" | "spectator"} [role]
 * @property {number} [rate] Snapshots a second.
 * @property {View} [view]
 * @property {string[]} [events] The kinds wanted. Default: all but `contact` and `separate`, and
 *   each of those too if it has a listener.
 * @property {boolean} [roster] Whether to keep `players`. Default: if that has a listener.
 * @property {boolean} [forecast] False spares processor time, for more bytes. Default: true.
 * @property {boolean} [shapes] False leaves out angles and shapes, and their bytes. Default: true.
 * @property {string} [resume] The secret of a seat to take back, if it is still there.
 * @property {boolean} [remember] Whether a refreshed page takes its seat back. Default: true.
 * @property {boolean} [predict] Whether `world` predicts. Default: true.
 */

/**
 * @typedef {object} You
 * @property {string} room
 * @property {number} player
 * @property {number | undefined} seat
 * @property {number | undefined} mover
 * @property {string} resume
 * @property {string} [user]
 * @property {string} [scene] That the room was opened with.
 * @property {string} [team]
 * @property {string} [code] Of a private match.
 * @property {Fields} [params]
 */

/**
 * @typedef {object} Player
 * @property {number} player
 * @property {string} name
 * @property {"player" | "spectator"} role
 * @property {boolean} connected
 * @property {string | undefined} user
 * @property {number | undefined} seat
 * @property {string | undefined} team
 * @property {number | undefined} mover
 */

/**
 * @typedef {object} Board
 * @property {{user: string, name: string, score: number}[]} rows Best first.
 * @property {{user: string, rank: number, score: number}} [you] If you have a score.
 */

/**
 * A part of a mover's shape, about its centre. It has one of the first four.
 * @typedef {{box?: Point, capsule?: Point, circle?: number, points?: Point[], at?: Point,
 *   angle?: number}} Part
 */

/**
 * @typedef {object} Mover
 * @property {number} id
 * @property {number} x
 * @property {number} y
 * @property {number} vx
 * @property {number} vy
 * @property {number} radius
 * @property {number} angle From −π to π.
 * @property {number} omega
 * @property {Part | Part[] | undefined} shape Undefined for a disc. Movers may share one.
 * @property {number} teleports Changes when the mover jumps.
 * @property {boolean} predicted Whether it is shown at `ahead`, and not at `tick`.
 * @property {string | undefined} name
 * @property {string | undefined} kind
 * @property {string | undefined} label
 * @property {string | undefined} color
 * @property {number | undefined} owner
 * @property {boolean} shared
 * @property {boolean} fixed
 * @property {boolean} sensor
 * @property {any} data
 * @property {string | undefined} sprite A picture's path, under the daemon's `--www`.
 */

/**
 * A contact that your own mover has begun, with one of `other`, `wall` and `edge`.
 * @typedef {{other?: number, wall?: number | string, edge?: string, at: Point, normal: Point,
 *   impulse: number}} Contact
 */

/**
 * @typedef {object} World
 * @property {number} tick That of the movers that are not predicted.
 * @property {number} ahead The tick of those that are.
 * @property {number} time In seconds.
 * @property {number} epoch
 * @property {boolean} paused
 * @property {number} speed
 * @property {number} players
 * @property {Mover[]} movers In order of id.
 * @property {Mover | undefined} me
 * @property {RoomEvent[]} events Those that this world is the first to show.
 * @property {Contact[]} contacts Your own mover's since the last world, as predicted.
 * @property {Record<string, number>} cooldowns The seconds until each action's move is ready.
 * @property {(idOrName: number | string) => Mover | undefined} find
 */

/** @typedef {{box?: number[], circle?: number[], points?: Point[], arc?: number[]}} Shape */
/**
 * @typedef {{gravity: Point, wind: Point, drag: number, floor: number, floor_static?: number}}
 *   Medium
 */
/** @typedef {{id: number, name?: string, color?: string}} Named */
/**
 * @typedef {Medium & {
 *   geometry: number, size: Point, edges: string, rate: number, max_blow: number,
 *   walls: (Named & Shape & Fields)[],
 *   zones: (Named & Shape & Partial<Medium>)[],
 *   links: (Named & {type: string, a: number, b: number | Point, length?: number} & Fields)[],
 *   about?: string, actions?: string[], follow?: number, aim?: boolean, rewind?: number,
 *   sight?: number, background?: string, level?: string,
 *   replay?: {first: number, last: number},
 * }} Geometry
 */

/**
 * @typedef {object} Stats
 * @property {number} latency The round trip, in ms.
 * @property {number} jitter How much later than the quickest the slow snapshots come, in ms.
 * @property {number} delay How far the drawn world is kept behind the stream, in ms.
 * @property {string} prediction "on", or why it is not.
 * @property {number} snapshots
 * @property {number} bytesReceived
 * @property {number} bytesSent
 */

export {};
