/**
 * A connection to a daemon. `connect` makes one.
 * @template {Fields} [State=Fields]
 */
export class Client<State extends Fields = Fields> {
    /** @param {ConnectOptions} options @param {string} url @param {(error?: Error) => void} done */
    constructor({ token, password, identity }: ConnectOptions, url: string, done: (error?: Error) => void);
    get status(): Status;
    /** The daemon's reply to `hello`: `release`, `ops`, `limits`, and `admin`. */
    get daemon(): Fields;
    /** @returns {You | undefined} */
    get you(): You | undefined;
    /** The token that it joins with. Give a guest's to `connect`, to be the same user elsewhere. */
    get identity(): string | undefined;
    /** @returns {Geometry | undefined} */
    get geometry(): Geometry | undefined;
    /** The room's shared state. @returns {Partial<State>} */
    get state(): Partial<State>;
    /** The players and spectators, by id. @returns {ReadonlyMap<number, Player>} */
    get players(): ReadonlyMap<number, Player>;
    /** @returns {Stats} */
    get stats(): Stats;
    /**
     * Listens for one kind of the room's events, for all ("event"), or for "snapshot", "state",
     * "geometry", "status", "players", "add" or "remove". Returns a function that stops it.
     * @param {string} kind @param {(...details: any[]) => void} listener
     */
    on(kind: string, listener: (...details: any[]) => void): () => void;
    /**
     * Listens for the next only. The promise gives what the listener would get first.
     * @param {string} kind @param {(...details: any[]) => void} [listener] @returns {Promise<any>}
     */
    once(kind: string, listener?: (...details: any[]) => void): Promise<any>;
    /** @param {string} kind @param {(...details: any[]) => void} [listener] Default: them all. */
    off(kind: string, listener?: (...details: any[]) => void): void;
    /**
     * Follows one key of the state, from the value that it has now. Returns a function that stops it.
     * @template {keyof State & string} Key
     * @param {Key} key
     * @param {(value: State[Key] | undefined, old: State[Key] | undefined) => void} listener
     */
    onState<Key extends keyof State & string>(key: Key, listener: (value: State[Key] | undefined, old: State[Key] | undefined) => void): () => void;
    /**
     * Runs a command. A paged reply is gathered whole, unless `after` is given.
     * @param {string} op @param {Fields} [fields] @returns {Promise<Fields>}
     */
    command(op: string, fields?: Fields): Promise<Fields>;
    /**
     * Takes a seat, in place of any that it has. Resolves once there is a world and its geometry.
     * @param {JoinOptions} [options] @returns {Promise<You>}
     */
    join(options?: JoinOptions): Promise<You>;
    /** Gives up the seat, and stays connected. */
    leave(): Promise<void>;
    /** Gives up the seat, and disconnects for good. */
    close(): void;
    /** Sends a message to the rules or, in a room without rules, to everyone. @param {any} data */
    say(data: any): Promise<void>;
    /** Talks to the whole room. @param {string} text */
    chat(text: string): Promise<void>;
    /** Changes your name, and your mover's label. You keep your seat. @param {string} name */
    rename(name: string): Promise<void>;
    /**
     * The best scores on a board, and yours. It needs no seat.
     * @param {string} board @param {number} [limit] @returns {Promise<Board>}
     */
    board(board: string, limit?: number): Promise<Board>;
    /** Limits snapshots to an area, or with no argument lifts the limit. @param {View} [area] */
    view(area?: View): Promise<void>;
    /**
     * Holds a force in newtons on a mover, by default your own. Null ends it, and so does
     * `[0, 0]` without a torque.
     * @param {Vector | null} force @param {number | string} [mover]
     * @param {{point?: Vector, torque?: number}} [how] The point is in the mover's own frame.
     */
    push(force: Vector | null, mover?: number | string, how?: {
        point?: Vector;
        torque?: number;
    }): void;
    /**
     * Draws a mover, by default your own, to a point. null lets go.
     * @param {Vector | null} to @param {number | string} [mover]
     * @param {{point?: Vector}} [how] The point by which it is held, in its own frame.
     */
    pull(to: Vector | null, mover?: number | string, how?: {
        point?: Vector;
    }): void;
    /** Holds a wind on every mover. `[0, 0]` or null ends it. @param {Vector | null} force */
    blow(force: Vector | null): void;
    /**
     * Holds what is no force, in place of what it held.
     * @param {{buttons?: string[], aim?: Vector | null}} input The buttons are the scene's actions.
     */
    input(input?: {
        buttons?: string[];
        aim?: Vector | null;
    }): void;
    /**
     * The world to draw now. What is near you is predicted, and the rest is interpolated. The next
     * call reuses its movers.
     * @returns {World}
     */
    world(): World;
    /** The newest snapshot, exactly as it came. It is yours to keep. @returns {World} */
    latest(): World;
    /**
     * Makes the link worse: each round trip takes `lag` ms more, and up to `jitter` ms on top.
     * @param {{lag?: number, jitter?: number}} [link]
     */
    simulate(link?: {
        lag?: number;
        jitter?: number;
    }): void;
    #private;
}
import type { Fields } from "./types.js";
import type { Status } from "./types.js";
import type { You } from "./types.js";
import type { Geometry } from "./types.js";
import type { Player } from "./types.js";
import type { Stats } from "./types.js";
import type { JoinOptions } from "./types.js";
import type { Board } from "./types.js";
import type { View } from "./types.js";
import type { Vector } from "./types.js";
import type { World } from "./types.js";
import type { ConnectOptions } from "./types.js";
