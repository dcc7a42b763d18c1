// Dims what lies beyond the scene's sight.
import { PAGE } from "./palette.js";

const MAX_EYES = 64;

/** @param {CanvasRenderingContext2D} pen @param {import("./viewer.js").Viewer} viewer */
export function drawFog(pen, { camera, client, players, player, world }) {
  const sight = client.geometry?.sight;
  if (sight === undefined || client.daemon.admin) return;
  const team = client.you?.team;
  const eyes = world.movers.filter(({ owner }) =>
    owner && (owner === player || (team && players.get(owner)?.team === team)));
  if (!eyes.length || eyes.length > MAX_EYES) return;
  // Each clip leaves out one more circle.
  pen.save();
  for (const { x, y } of eyes) {
    pen.beginPath();
    pen.rect(0, 0, camera.width, camera.height);
    pen.moveTo(camera.screenX(x + sight), camera.screenY(y));
    pen.arc(camera.screenX(x), camera.screenY(y), sight * camera.scale, 0, 2 * Math.PI);
    pen.clip("evenodd");
  }
  pen.fillStyle = `${PAGE}a8`;
  pen.fillRect(0, 0, camera.width, camera.height);
  pen.restore();
}
