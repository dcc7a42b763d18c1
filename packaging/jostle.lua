---@meta
-- Jostle's Lua API, for editors that use the Lua language server. It is never run.

---@alias Vector number[]|string {3, 4}, or "5@53": a size at an angle
---@alias Ref integer|string an id or a name
---@alias Keys table<string, any> as in a scene file

---@class Mover
---@field id integer
---@field at number[]
---@field velocity number[]
---@field angle number
---@field omega number
---@field radius number
---@field mass number
---@field name? string
---@field kind? string
---@field label? string
---@field color? string
---@field sprite? string
---@field owner? integer
---@field data? any
---@field fixed boolean
---@field sensor boolean
---@field visible_to? Ref[]

---@class Player
---@field player integer
---@field name string
---@field role "player"|"spectator"
---@field user string
---@field seat? integer
---@field team? string
---@field mover? integer

---@class Input
---@field buttons string[]
---@field seen number the tick that the player's screen showed
---@field aim? number[]

---@class Hit
---@field mover? integer
---@field wall? Ref
---@field edge? string
---@field at number[]
---@field normal number[]
---@field distance number

---@class Room
---@field name string
---@field params table<string, string|number|boolean> what the match was opened with
---@field mover fun(which?: Ref): Mover? nil if there is none
---@field movers fun(filter?: {kind?: string, zone?: Ref, owner?: Ref}): Mover[] all that match
---@field player fun(which: Ref): Player? nil if there is none
---@field timers fun(): {name: string, left: number, every?: number, data?: any}[]
---@field value fun(key?: string, whose?: Ref): any a key of the state; a player's or a team's with `whose`
---@field input fun(player: Ref): Input? what the player holds now
---@field time fun(): number in seconds
---@field level fun(): string
---@field get fun(fields?: {mover?: Ref, link?: Ref, after?: integer}): {movers: Mover[], next?: integer}
---@field geometry fun(fields?: {after?: integer}): Keys
---@field players fun(fields?: {role?: "player"|"spectator", after?: integer}): {players: Player[], count: integer}
---@field pushes fun(fields?: {box?: number[]}): {pushes: Keys[]}
---@field query fun(fields: Keys): {hit?: Hit, movers?: integer[]} with a ray, box, circle or points
---@field push fun(fields: {mover: Ref, force?: Vector, torque?: number, point?: Vector, ["for"]?: number})
---@field pull fun(fields: {mover: Ref, to: Vector|false, point?: Vector, ["for"]?: number})
---@field blow fun(fields: {force: Vector, ["for"]?: number})
---@field impulse fun(fields: {mover: Ref, impulse: Vector, point?: Vector})
---@field release fun(fields?: {mover?: Ref})
---@field spawn fun(keys: Keys): {id: integer, count?: integer}
---@field set fun(keys: Keys) with `mover`, `wall`, `zone` or `link`, or of the medium
---@field remove fun(fields: {mover?: Ref, wall?: Ref, zone?: Ref, link?: Ref})
---@field tell fun(fields: {data: any, player?: Ref})
---@field state fun(fields: {key: string, value?: any, to?: Ref}) `to` is a player's id, a team or "rules"
---@field timer fun(fields: {name: string, delay?: number, every?: number, data?: any})
---@field pause fun()
---@field resume fun()
---@field reset fun(fields?: {scene?: string, seed?: integer, clear?: boolean})
---@field save fun(fields: {name: string})
---@field restore fun(fields: {name: string})
---@field evict fun(fields: {player: Ref})
---@field lock fun()
---@field unlock fun()
---@field team fun(fields: {player: Ref, team: string|false})
---@field profile fun(which: Ref|{player?: Ref, user?: string, key: string, value?: any}): table reads, or sets a key
---@field tally fun(fields: {board: string, player?: Ref, user?: string, add: number})
---@field board fun(fields: {board: string, limit?: integer}) the answer comes to on_board
---@field ban fun(fields: {player?: Ref, user?: string})
---@field unban fun(fields: {player?: Ref, user?: string})

---@type Room
room = room

---@class Vec
---@field add fun(a: Vector, b: Vector): number[]
---@field sub fun(a: Vector, b: Vector): number[]
---@field scale fun(a: Vector, by: number): number[]
---@field unit fun(a: Vector): number[]
---@field limit fun(a: Vector, most: number): number[]
---@field rotate fun(a: Vector, radians: number): number[]
---@field polar fun(size: number, radians: number): number[]
---@field lerp fun(a: Vector, b: Vector, share: number): number[]
---@field dot fun(a: Vector, b: Vector): number
---@field cross fun(a: Vector, b: Vector): number
---@field length fun(a: Vector): number
---@field distance fun(a: Vector, b: Vector): number
---@field angle fun(a: Vector): number

---@type Vec
vec = vec

---@class PlayerEvent: Player
---@field tick integer
---@field data? any of a join or a message
---@field reason? string of a leave
---@field text? string of a chat
---@field was? string the name before a rename

---@class InputEvent: PlayerEvent, Input
---@field pressed string[]
---@field released string[]
---@field moved string[] those of `pressed` whose move was made

---@class MoverEvent
---@field tick integer
---@field mover integer
---@field at? number[]
---@field zone? Ref
---@field name? string
---@field kind? string
---@field owner? integer
---@field data? any

---@class Contact: MoverEvent
---@field other? integer
---@field wall? Ref
---@field edge? string
---@field normal number[]
---@field impulse number

---@class Applicant
---@field name string
---@field role "player"|"spectator"
---@field user string
---@field profile table
---@field data? any

---@type fun(event: {tick: integer, reason: "open"|"reset"|"reload"|"recover"})
on_start = nil
---@type fun(event: {tick: integer})
on_tick = nil
---@type fun(join: Applicant): boolean?, (string|{seat?: integer, team?: string})?
on_admit = nil
---@type fun(event: PlayerEvent)
on_join = nil
---@type fun(event: PlayerEvent)
on_leave = nil
---@type fun(event: PlayerEvent)
on_away = nil
---@type fun(event: PlayerEvent)
on_back = nil
---@type fun(event: PlayerEvent)
on_rename = nil
---@type fun(event: PlayerEvent)
on_team = nil
---@type fun(event: PlayerEvent): boolean?
on_chat = nil
---@type fun(event: PlayerEvent)
on_message = nil
---@type fun(event: InputEvent)
on_input = nil
---@type fun(event: Contact)
on_contact = nil
---@type fun(event: {tick: integer, mover: integer, other?: integer, wall?: Ref, edge?: string})
on_separate = nil
---@type fun(event: MoverEvent)
on_enter = nil
---@type fun(event: MoverEvent)
on_exit = nil
---@type fun(event: MoverEvent)
on_lost = nil
---@type fun(event: MoverEvent)
on_expired = nil
---@type fun(event: {tick: integer, link: Ref, force: number})
on_break = nil
---@type fun(event: {tick: integer, name: string, data?: any})
on_timer = nil
---@type fun(event: {board: string, rows: {user: string, name: string, score: number}[]})
on_board = nil

-- A bot of `jostle load`

---@class Bot
---@field index integer
---@field time number
---@field force number how hard it can push
---@field world_size number[]
---@field player integer
---@field seat integer
---@field mover? Mover its own

---@class World
---@field mover fun(which: Ref): Mover?
---@field movers fun(kind?: string): Mover[]
---@field nearest fun(point: Vector, kind?: string): Mover?
---@field state fun(): table
---@field push fun(force: Vector, mover?: Ref)
---@field pull fun(to: Vector, mover?: Ref)
---@field press fun(action: string)
---@field aim fun(point: Vector)
---@field say fun(data: any)
---@field check fun(name: string, ok: any): boolean counts a pass or a failure
---@field count fun(name: string, add?: number)

---@type World
world = world

---@type fun(bot: Bot)
think = nil
---@type fun(bot: Bot, event: table)
on_event = nil
---@type string[] those that on_event gets
event_kinds = nil

-- A file of `jostle test`

---@class TestPlayer
---@field id integer
---@field mover fun(): Mover?
---@field value fun(key?: string): any a key of the state, as this player has it
---@field push fun(fields: {force?: Vector, mover?: Ref, torque?: number, point?: Vector, ["for"]?: number})
---@field pull fun(fields: {to: Vector|false, mover?: Ref, point?: Vector, ["for"]?: number})
---@field blow fun(fields: {force: Vector, ["for"]?: number})
---@field press fun(action: string, aim?: Vector) down, and up again
---@field input fun(fields?: {buttons?: string[], aim?: Vector, seen?: number})
---@field get fun(fields?: {mover?: Ref}): {movers: Mover[]} what this player may know
---@field query fun(fields: Keys): {hit?: Hit, movers?: integer[]}
---@field say fun(data: any)
---@field chat fun(text: string)
---@field rename fun(name: string)
---@field disconnect fun()
---@field reconnect fun()
---@field leave fun()

---@class Game: Room
---@field join fun(fields?: {name?: string, role?: string, user?: string, data?: any}): TestPlayer
---@field step fun(ticks?: integer)
---@field run fun(seconds: number)
---@field run_until fun(condition: fun(): any, seconds?: number)
---@field restart fun() as after a crash
---@field events fun(kind: string): table[] those since it was last asked

---@type fun(name: string, body: fun())
test = test
---@type fun(scene: string, options?: {seed?: integer, params?: table}): Game
open = open
---@type fun(got: any, wanted: any)
assert_equal = assert_equal
---@type fun(got: any, wanted: any, tolerance?: number)
assert_near = assert_near
---@type fun(action: fun(), words?: string)
assert_fails = assert_fails
