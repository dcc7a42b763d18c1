# Seen from above. A shot is a ray, judged by what the shooter's screen showed. Its move is only the
# blast at the muzzle, and the time to reload. A win leads to the other level, dunes.
size: [64, 40]
rules: tanks.lua
about: Tanks. Up and down drive, left and right steer. Click or Space fires, and 2 lays a mine.
actions: [fire, mine]
aim: true
rewind: 0.5
sight: 22
max_players: 12
board: tanks
matches: {max: 200, params: {mode: [teams]}}
levels: [dunes]
grace: 20
snapshot_rate: 60
kinds:
  crate: {shape: {box: [1.8, 1.8]}, mass: 30, bounce: 0, friction: 0.5, damping: 3, shared: false,
          color: "#b98a54"}
  bunker: {color: "#8f98b0", bounce: 0}
  mine: {radius: 0.6, sensor: true, fixed: true, layer: mine, lifetime: 40, shared: false,
         color: orange}
  tracer: {sensor: true, fixed: true, hits: [], lifetime: 0.2, shared: false, predict: false}
movers:
  - {kind: crate, count: 22, area: [8, 4, 56, 36]}
walls:
  - {kind: bunker, box: [30, 17, 34, 23]}
  - {kind: bunker, box: [13, 27, 21, 28]}
  - {kind: bunker, box: [43, 12, 51, 13]}
  - {kind: bunker, box: [16, 7, 17, 14]}
  - {kind: bunker, box: [47, 26, 48, 33]}
player:
  shape: {points: [[-1.4, -1], [0.9, -1], [1.6, 0], [0.9, 1], [-1.4, 1]]}
  mass: 100
  bounce: 0
  friction: 0.3
  damping: 2.5
  max_force: 2400
  area: [2, 2, 62, 38]
  control: {type: vehicle, turn: 2.8, grip: 4}
  moves:
    fire: {type: kick, impulse: 60, reach: 0.3, cooldown: 0.9}
    mine: {type: kick, impulse: 0, cooldown: 8}
