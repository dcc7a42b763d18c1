// Who is here, and what each is pushing.
import { byId, element, setText, swatch } from "./dom.js";
import { prefixed, titleOf } from "./format.js";
import { DIM } from "./palette.js";
import { poll } from "./viewer.js";

/** @typedef {import("./viewer.js").Viewer} Viewer */
/** @typedef {import("./viewer.js").Push} Push */

const MAX_ROWS = 40;
// The players are asked for this often, and sooner by HURRY_TIME for each event that changes them.
const LIST_TIME = 2000;
const HURRY_TIME = 1500;

/** @param {Viewer} viewer @param {Push} push */
function describe({ world }, { player, mover, force, to }) {
  const size = Math.hypot(...force) < 1e-6 ? "" : prefixed(Math.hypot(...force), "N");
  if (!mover) return `blows ${size}`;
  const target = world.find(mover);
  const isOwn = player !== undefined && target?.owner === player;
  const object = isOwn ? "" : `${target ? titleOf(target) : `mover ${mover}`} `;
  return `${to ? "pulls" : "pushes"} ${object}${size}`;
}

/** @param {string} look @param {string} color @param {string} name @param {string} doing */
const row = (look, color, name, doing) =>
  element("li", look, swatch(color), element("bdi", "", name), element("span", "", doing));

/** @param {Viewer} viewer */
function showRoster(viewer) {
  const { players, pushes, player: you, world } = viewer;
  /** @param {import("./jostle.js").Fields} each */
  const rank = ({ player, role }) => (player === you ? 0 : role === "player" ? 1 : 2);
  const listed = [...players.values()].sort((a, b) => rank(a) - rank(b)).slice(0, MAX_ROWS);
  const rows = listed.map(({ player, name, role, team, connected }) => {
    const isAway = !connected && !viewer.client.geometry?.replay;
    const own = pushes.filter((push) => push.player === player);
    const doing = own.map((push) => describe(viewer, push)).join(", ");
    const idle = isAway ? "away" : role !== "player" ? "watching" : player === you ? "you" : "";
    const look = player === you ? "you" : isAway ? "away" : "";
    return row(look, role === "player" ? viewer.colorOfPlayer(player) : DIM,
      team ? `${name} · ${team}` : name, doing || idle);
  });
  const unlisted = Math.max(players.size, world.players) - listed.length;
  if (unlisted > 0 && listed.length === MAX_ROWS)
    rows.push(row("away", DIM, `and ${unlisted} more`, ""));
  // Programs and rules push without joining.
  for (const push of pushes.filter(({ player }) => !player).slice(0, MAX_ROWS))
    rows.push(row("", DIM, push.by, describe(viewer, push)));
  byId("players").replaceChildren(...rows);
  setText(byId("player-count"), String(world.players));
}

/** @param {Viewer} viewer */
export function startRoster(viewer) {
  const { client, camera } = viewer;
  let listedAt = 0;
  /** @type {string | undefined} */ let listedFor;
  for (const kind of ["join", "leave", "rename", "away", "back", "team", "start"])
    client.on(kind, () => (listedAt -= HURRY_TIME));
  poll(150, async () => {
    const { you } = client;
    if (client.status !== "joined") return;
    // A seek or a restore changes the players without any event.
    const occasion = `${you?.resume} ${viewer.world.epoch}`;
    const isDue = performance.now() - listedAt > LIST_TIME || occasion !== listedFor;
    const box = [...camera.toWorld([0, camera.height]), ...camera.toWorld([camera.width, 0])];
    const [roster, { pushes }] = await Promise.all([
      // Only the first page, since the panel has no room for more.
      isDue ? client.command("players", { after: 0 }) : undefined,
      client.command("pushes", camera.mode === "fit" ? {} : { box }),
    ]);
    if (you?.resume !== client.you?.resume) return;
    viewer.pushes = pushes;
    if (roster) {
      [listedAt, listedFor] = [performance.now(), occasion];
      /** @type {import("./jostle.js").Fields[]} */ const players = roster.players;
      viewer.players = new Map(players.map((each) => [each.player, each]));
    }
    showRoster(viewer);
  });
}
