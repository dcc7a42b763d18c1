# yaml-language-server: $schema=types/scene.schema.json
size: [48, 27]
rules: game.lua
about: Be the first to collect ten coins. The arrows move you, and Space dashes.
background: floor.svg
actions: [dash]
max_players: 4
grace: 20
matches: {max: 200, linger: 30}
kinds:
  coin: {radius: 0.7, sensor: true, shared: false, color: yellow, sprite: coin.svg, area: [7, 2, 41, 25]}
  crate: {shape: {box: [2.4, 2.4]}, mass: 4, damping: 2, shared: false, color: brown, sprite: crate.svg}
  runner:
    radius: 1.1
    mass: 2
    damping: 2
    max_force: 60
    moves: {dash: {type: dash, impulse: 30, cooldown: 2}}
movers:
  - {kind: crate, count: 6, area: [10, 4, 38, 23]}
  - {kind: coin, count: 3}
player:
  - {kind: runner, at: [4, 4], color: "#ff6b6b"}
  - {kind: runner, at: [44, 23], color: "#4dabf7"}
  - {kind: runner, at: [4, 23], color: "#69db7c"}
  - {kind: runner, at: [44, 4], color: "#da77f2"}
