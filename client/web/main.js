// Starts the viewer's parts, and runs its frames.
import { Actions } from "./actions.js";
import { Area } from "./area.js";
import { Diagram } from "./diagram.js";
import { byId, setText } from "./dom.js";
import { enter } from "./entry.js";
import { readGamepads } from "./gamepad.js";
import { startKeyboard } from "./keyboard.js";
import { startMessages } from "./messages.js";
import { startPlots } from "./plots.js";
import { startPointer, startStick } from "./pointer.js";
import { startRoster } from "./roster.js";
import { Scores } from "./scores.js";
import { Session, showNotice } from "./session.js";
import { Stage } from "./stage.js";
import { Steering } from "./steering.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";
import { poll, Viewer } from "./viewer.js";

// Text is for reading, so it changes far less often than the canvas.
const TEXT_INTERVAL = 100;
const FRAME_RATE_INTERVAL = 1000;
const AREA_INTERVAL = 300;

const client = await enter().catch((error) => {
  showNotice(`Cannot connect to ${error.message}.`, () => location.reload());
  throw error;
});
export const viewer = new Viewer(client);

const steering = new Steering(viewer);
const area = new Area(viewer);
poll(AREA_INTERVAL, () => area.update());
const diagram = new Diagram(viewer);
const stage = new Stage(viewer, diagram);
const toolbar = new Toolbar(viewer);
const timeline = new Timeline(viewer);
const steer = () => steering.apply();
const actions = new Actions(viewer, steer);
startKeyboard(viewer, toolbar, timeline, steer);
startPointer(viewer, steer);
startStick(viewer, steer);
startMessages(viewer);
startRoster(viewer);
startPlots(viewer);
const texts = [new Session(viewer), new Scores(viewer), diagram, toolbar, timeline];

let drawnAt = performance.now();
let writtenAt = 0;
let counted = { since: drawnAt, frames: 0 };

/** @param {number} at */
function frame(at) {
  requestAnimationFrame(frame);
  const elapsed = Math.max(at - drawnAt, 0);
  drawnAt = at;
  viewer.world = client.world();
  readGamepads(viewer);
  steer();
  actions.update();
  diagram.animate(elapsed);
  stage.draw(elapsed);
  if (at - writtenAt >= TEXT_INTERVAL) {
    writtenAt = at;
    for (const part of texts) part.update();
  }
  counted.frames++;
  if (at - counted.since >= FRAME_RATE_INTERVAL) {
    const rate = Math.round((1000 * counted.frames) / (at - counted.since));
    setText(byId("frame-rate"), `${viewer.world.movers.length} movers · ${rate} fps`);
    counted = { since: at, frames: 0 };
  }
}
requestAnimationFrame(frame);
