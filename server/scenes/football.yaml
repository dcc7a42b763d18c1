# Five a side, or as many as a match's `side` says, seen from above. Odd seats are blue.
# The lines are walls that hit nothing.
size: [64, 38]
rules: football.lua
about: Football. Space kicks, and 2 dashes. Red attacks the right, and blue the left.
actions: [kick, dash]
max_players: 10
board: football
matches: {max: 500, params: {side: [1, 2, 3]}}
grace: 20
snapshot_rate: 60
kinds:
  footballer:
    radius: 0.9
    mass: 6
    bounce: 0.3
    friction: 0
    damping: 3.5
    max_force: 220
    moves:
      kick: {type: kick, impulse: 24, reach: 0.6, cooldown: 0.35}
      dash: {type: dash, impulse: 70, cooldown: 3}
  board: {bounce: 0.6, friction: 0}
  net: {bounce: 0.05, color: white}
  line: {hits: [], color: "#3d6b4f"}
movers:
  - {name: ball, at: [32, 19], radius: 0.6, mass: 1, bounce: 0.7, friction: 0, damping: 0.7,
     max_speed: 40, shared: false, color: white}
walls:
  - {kind: board, points: [[3, 24], [3, 34], [7, 38], [57, 38], [61, 34], [61, 24]]}
  - {kind: board, points: [[3, 14], [3, 4], [7, 0], [57, 0], [61, 4], [61, 14]]}
  - {kind: net, points: [[3, 24], [0.2, 24], [0.2, 14], [3, 14]]}
  - {kind: net, points: [[61, 24], [63.8, 24], [63.8, 14], [61, 14]]}
  - {kind: line, points: [[32, 0], [32, 38]]}
  - {kind: line, name: circle, circle: [32, 19, 6]}
zones:
  - {name: red, box: [0, 14, 2.4, 24], color: red}
  - {name: blue, box: [61.6, 14, 64, 24], color: blue}
player:
  - {kind: footballer, area: [8, 6, 22, 32], color: red, layer: red}
  - {kind: footballer, area: [42, 6, 56, 32], color: blue, layer: blue}
