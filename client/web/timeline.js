// The room's clock: pause, step and reset, and for a replay, seek and speed too.
import { byId, setAttribute, setText } from "./dom.js";
import { minutes } from "./format.js";
import { clearMessages, showError } from "./messages.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const SKIP = 0.05; // of the whole recording

export class Timeline {
  #viewer;
  #seek = byId("seek", HTMLInputElement);
  #speed = byId("speed", HTMLSelectElement);
  /** @type {number | undefined} */ #wantedTick;
  #isSeeking = false;
  #isHeld = false;
  #playsWhenLetGo = false;
  #epoch = 0;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    for (const id of ["pause", "replay-pause"]) byId(id).onclick = () => this.togglePause();
    for (const id of ["step", "replay-step"]) byId(id).onclick = () => this.step();
    byId("reset").onclick = () => this.#run("reset");
    this.#speed.append(...SPEEDS.map((speed) => new Option(`${speed}×`, String(speed))));
    this.#speed.onchange = () => {
      this.#run("speed", { speed: Number(this.#speed.value) });
      this.#speed.blur();
    };
    this.#seek.oninput = () => this.#seekTo(this.#seek.valueAsNumber);
    this.#seek.onpointerdown = () => this.#hold();
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => this.#letGo());
    viewer.client.on("snapshot", () => {
      const { epoch } = viewer.client.geometry?.replay ? viewer.client.latest() : { epoch: 0 };
      if (this.#epoch && epoch !== this.#epoch) clearMessages();
      this.#epoch = epoch;
    });
  }

  /** The replay stands still for as long as the slider is held. */
  #hold() {
    this.#isHeld = true;
    this.#playsWhenLetGo = !this.#viewer.world.paused;
    if (this.#playsWhenLetGo) this.#run("pause");
  }

  #letGo() {
    // It stays paused at the very end, where resuming would restart the replay.
    const isAtEnd = this.#seek.value === this.#seek.max;
    if (this.#isHeld && this.#playsWhenLetGo && !isAtEnd) this.#run("resume");
    this.#isHeld = false;
  }

  /** Returns whether the key is the timeline's. @param {string} code */
  takeKey(code) {
    const { client, world } = this.#viewer;
    const replay = client.geometry?.replay;
    if (!replay || (code !== "ArrowLeft" && code !== "ArrowRight")) return false;
    const skip = (code === "ArrowLeft" ? -SKIP : SKIP) * (replay.last - replay.first);
    this.#seekTo(Math.max(Math.round(world.tick + skip), 0));
    return true;
  }

  get #mayControl() {
    return Boolean(this.#viewer.client.daemon.admin);
  }

  /** @param {string} op @param {import("./jostle.js").Fields} [fields] */
  async #run(op, fields) {
    if (this.#mayControl) await this.#viewer.client.command(op, fields).catch(showError);
  }

  async togglePause() {
    const { world, client } = this.#viewer;
    const replay = client.geometry?.replay;
    if (world.paused && replay && world.tick >= replay.last)
      await this.#run("seek", { tick: replay.first });
    await this.#run(world.paused ? "resume" : "pause");
  }

  async step() {
    if (!this.#viewer.world.paused) await this.#run("pause");
    await this.#run("step");
  }

  /** One seek at a time, and then only the latest, however fast the drag. @param {number} tick */
  async #seekTo(tick) {
    this.#wantedTick = tick;
    if (this.#isSeeking) return;
    this.#isSeeking = true;
    for (let sent; sent !== this.#wantedTick; )
      await this.#run("seek", { tick: (sent = this.#wantedTick) });
    this.#isSeeking = false;
  }

  update() {
    const { world, client } = this.#viewer;
    const { replay, rate = 1 } = client.geometry ?? {};
    byId("admin").hidden = !this.#mayControl || Boolean(replay);
    byId("timeline").hidden = !replay;
    document.querySelector("main")?.classList.toggle("replay", Boolean(replay));
    const icon = `icons.svg#${world.paused ? "play" : "pause"}`;
    for (const id of ["pause", "replay-pause"])
      setAttribute(byId(id).querySelector("use"), "href", icon);
    if (!replay) return;

    for (const id of ["replay-pause", "replay-step", "seek", "speed"])
      byId(id).toggleAttribute("disabled", !this.#mayControl);
    byId("timeline").title = this.#mayControl ? "" : "The link with the admin token can steer this";
    setAttribute(this.#seek, "min", replay.first);
    setAttribute(this.#seek, "max", replay.last);
    if (!this.#isHeld && !this.#isSeeking) this.#seek.valueAsNumber = Math.floor(world.tick);
    if (document.activeElement !== this.#speed) {
      const nearest = SPEEDS.find((speed) => speed >= world.speed) ?? SPEEDS.at(-1);
      this.#speed.value = String(nearest);
    }
    const [at, length] = [world.tick, replay.last].map((tick) => (tick - replay.first) / rate);
    setText(byId("clock"), `${minutes(at)} / ${minutes(length)}`);
  }
}
