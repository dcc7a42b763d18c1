export type Point = [number, number];
/**
 * `[x, y]`, or "400@30": a size at an angle.
 */
export type Vector = readonly number[] | string;
/**
 * A JSON object, as docs/protocol.md describes it.
 */
export type Fields = Record<string, any>;
export type RoomEvent = {
    seq: number;
    tick: number;
    event: string;
} & Fields;
export type Status = "connected" | "joined" | "reconnecting" | "closed";
export type View = {
    box?: number[];
    follow?: number | string;
    radius?: number;
};
export type ConnectOptions = {
    /**
     * The web port. Default: where this module was loaded from.
     */
    url?: string | URL | undefined;
    token?: string | undefined;
    password?: string | undefined;
    /**
     * A login service's token. Default: a guest's, which a page keeps.
     */
    identity?: string | undefined;
};
export type JoinOptions = {
    room?: string | undefined;
    /**
     * Finds a match of that scene.
     */
    scene?: string | undefined;
    /**
     * With `scene`: makes a private match, whose `code` you then have.
     */
    private?: boolean | undefined;
    /**
     * Joins that private match.
     */
    code?: string | undefined;
    /**
     * With `scene`: what kind of match.
     */
    params?: Fields | undefined;
    /**
     * For the rules' `on_admit` and `on_join`.
     */
    data?: any;
    name?: string | undefined;
    role?: "player" | "spectator" | undefined;
    /**
     * Snapshots a second.
     */
    rate?: number | undefined;
    view?: View | undefined;
    /**
     * The kinds wanted. Default: all but `contact` and `separate`, and
     * each of those too if it has a listener.
     */
    events?: string[] | undefined;
    /**
     * Whether to keep `players`. Default: if that has a listener.
     */
    roster?: boolean | undefined;
    /**
     * False spares processor time, for more bytes. Default: true.
     */
    forecast?: boolean | undefined;
    /**
     * False leaves out angles and shapes, and their bytes. Default: true.
     */
    shapes?: boolean | undefined;
    /**
     * The secret of a seat to take back, if it is still there.
     */
    resume?: string | undefined;
    /**
     * Whether a refreshed page takes its seat back. Default: true.
     */
    remember?: boolean | undefined;
    /**
     * Whether `world` predicts. Default: true.
     */
    predict?: boolean | undefined;
};
export type You = {
    room: string;
    player: number;
    seat: number | undefined;
    mover: number | undefined;
    resume: string;
    user?: string | undefined;
    /**
     * That the room was opened with.
     */
    scene?: string | undefined;
    team?: string | undefined;
    /**
     * Of a private match.
     */
    code?: string | undefined;
    params?: Fields | undefined;
};
export type Player = {
    player: number;
    name: string;
    role: "player" | "spectator";
    connected: boolean;
    user: string | undefined;
    seat: number | undefined;
    team: string | undefined;
    mover: number | undefined;
};
export type Board = {
    /**
     * Best first.
     */
    rows: {
        user: string;
        name: string;
        score: number;
    }[];
    /**
     * If you have a score.
     */
    you?: {
        user: string;
        rank: number;
        score: number;
    } | undefined;
};
/**
 * A part of a mover's shape, about its centre. It has one of the first four.
 */
export type Part = {
    box?: Point;
    capsule?: Point;
    circle?: number;
    points?: Point[];
    at?: Point;
    angle?: number;
};
export type Mover = {
    id: number;
    x: number;
    y: number;
    vx: number;
    vy: number;
    radius: number;
    /**
     * From −π to π.
     */
    angle: number;
    omega: number;
    /**
     * Undefined for a disc. Movers may share one.
     */
    shape: Part | Part[] | undefined;
    /**
     * Changes when the mover jumps.
     */
    teleports: number;
    /**
     * Whether it is shown at `ahead`, and not at `tick`.
     */
    predicted: boolean;
    name: string | undefined;
    kind: string | undefined;
    label: string | undefined;
    color: string | undefined;
    owner: number | undefined;
    shared: boolean;
    fixed: boolean;
    sensor: boolean;
    data: any;
    /**
     * A picture's path, under the daemon's `--www`.
     */
    sprite: string | undefined;
};
/**
 * A contact that your own mover has begun, with one of `other`, `wall` and `edge`.
 */
export type Contact = {
    other?: number;
    wall?: number | string;
    edge?: string;
    at: Point;
    normal: Point;
    impulse: number;
};
export type World = {
    /**
     * That of the movers that are not predicted.
     */
    tick: number;
    /**
     * The tick of those that are.
     */
    ahead: number;
    /**
     * In seconds.
     */
    time: number;
    epoch: number;
    paused: boolean;
    speed: number;
    players: number;
    /**
     * In order of id.
     */
    movers: Mover[];
    me: Mover | undefined;
    /**
     * Those that this world is the first to show.
     */
    events: RoomEvent[];
    /**
     * Your own mover's since the last world, as predicted.
     */
    contacts: Contact[];
    /**
     * The seconds until each action's move is ready.
     */
    cooldowns: Record<string, number>;
    find: (idOrName: number | string) => Mover | undefined;
};
export type Shape = {
    box?: number[];
    circle?: number[];
    points?: Point[];
    arc?: number[];
};
export type Medium = {
    gravity: Point;
    wind: Point;
    drag: number;
    floor: number;
    floor_static?: number;
};
export type Named = {
    id: number;
    name?: string;
    color?: string;
};
export type Geometry = Medium & {
    geometry: number;
    size: Point;
    edges: string;
    rate: number;
    max_blow: number;
    walls: (Named & Shape & Fields)[];
    zones: (Named & Shape & Partial<Medium>)[];
    links: (Named & {
        type: string;
        a: number;
        b: number | Point;
        length?: number;
    } & Fields)[];
    about?: string;
    actions?: string[];
    follow?: number;
    aim?: boolean;
    rewind?: number;
    sight?: number;
    background?: string;
    level?: string;
    replay?: {
        first: number;
        last: number;
    };
};
export type Stats = {
    /**
     * The round trip, in ms.
     */
    latency: number;
    /**
     * How much later than the quickest the slow snapshots come, in ms.
     */
    jitter: number;
    /**
     * How far the drawn world is kept behind the stream, in ms.
     */
    delay: number;
    /**
     * "on", or why it is not.
     */
    prediction: string;
    snapshots: number;
    bytesReceived: number;
    bytesSent: number;
};
