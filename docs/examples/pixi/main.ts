// Football, drawn by PixiJS. Jostle says where everything is, and Pixi only draws it.
import { connect, type Geometry, type Mover } from "jostle";
import { Application, Container, Graphics, Text } from "pixi.js";

const FORCE = 220; // N
// Pixi rounds a circle with as many sides as its size needs, so one in metres would be a hexagon.
const UNITS = 40; // a metre

function drawPitch({ walls }: Geometry, pitch: Graphics): void {
  pitch.clear();
  for (const { points, circle, color = "silver" } of walls) {
    if (points) pitch.poly(points.flat().map((metres) => metres * UNITS), false);
    if (circle) pitch.circle(circle[0] * UNITS, circle[1] * UNITS, circle[2] * UNITS);
    pitch.stroke({ color, width: 0.15 * UNITS });
  }
}

function makeFigure({ radius, color = "white" }: Mover): Graphics {
  return new Graphics().circle(0, 0, radius * UNITS).fill(color);
}

async function main(): Promise<void> {
  const app = new Application();
  await app.init({ resizeTo: window, background: "#14301f", antialias: true });
  document.body.append(app.canvas);
  const field = app.stage.addChild(new Container());
  const pitch = field.addChild(new Graphics());
  const score = app.stage.addChild(new Text({ x: 16, y: 8, style: { fill: "white" } }));

  const client = await connect<{ score: number[] }>(location.origin);
  client.on("geometry", (geometry: Geometry) => drawPitch(geometry, pitch));
  client.onState("score", (goals) => (score.text = document.title = goals?.join(" : ") ?? ""));
  const figures = new Map<number, Graphics>();
  client.on("add", (mover: Mover) => figures.set(mover.id, field.addChild(makeFigure(mover))));
  client.on("remove", ({ id }: Mover) => (figures.get(id)?.destroy(), figures.delete(id)));
  await client.join({ scene: "football" });

  const held = new Set<string>();
  const axis = (plus: string, minus: string) => Number(held.has(plus)) - Number(held.has(minus));
  const steer = () => {
    client.push([FORCE * axis("ArrowRight", "ArrowLeft"), FORCE * axis("ArrowUp", "ArrowDown")]);
    client.input({ buttons: held.has("Space") ? ["kick"] : [] });
  };
  addEventListener("keydown", ({ code }) => (held.add(code), steer()));
  addEventListener("keyup", ({ code }) => (held.delete(code), steer()));
  addEventListener("blur", () => (held.clear(), steer()));

  app.ticker.add(() => {
    const [width, height] = client.geometry?.size ?? [1, 1];
    const scale = Math.min(app.screen.width / width, app.screen.height / height);
    field.scale.set(scale / UNITS, -scale / UNITS); // the world's y points up
    field.position.set((app.screen.width - width * scale) / 2, height * scale);

    for (const { id, x, y } of client.world().movers)
      figures.get(id)?.position.set(x * UNITS, y * UNITS);
  });
}

main();
