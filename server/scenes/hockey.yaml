# Air hockey for two. Fences that only mallets hit keep each in its half and out of the goals.
size: [64, 36]
rules: hockey.lua
about: Air hockey. Hit the puck into the other goal; the first to seven wins.
max_players: 2
grace: 20
snapshot_rate: 60
kinds:
  mallet: {radius: 2.2, mass: 4, bounce: 0.85, friction: 0, damping: 7, max_force: 620,
           layer: mallet}
movers:
  - {name: puck, at: [32, 18], radius: 1.2, mass: 0.4, bounce: 0.92, friction: 0, damping: 0.25,
     max_speed: 55, shared: false, color: yellow}
walls:
  - {points: [[0, 24], [4, 24], [4, 32], [8, 36]]}
  - {points: [[0, 12], [4, 12], [4, 4], [8, 0]]}
  - {points: [[64, 24], [60, 24], [60, 32], [56, 36]]}
  - {points: [[64, 12], [60, 12], [60, 4], [56, 0]]}
  - {points: [[32, 0], [32, 36]], hits: [mallet], bounce: 0, color: "#39425c"}
  - {points: [[4, 12], [4, 24]], hits: [mallet], bounce: 0, color: red}
  - {points: [[60, 12], [60, 24]], hits: [mallet], bounce: 0, color: blue}
zones:
  - {name: red, box: [0, 12, 3.5, 24], color: red}
  - {name: blue, box: [60.5, 12, 64, 24], color: blue}
player:
  - {kind: mallet, at: [10, 18], color: red}
  - {kind: mallet, at: [54, 18], color: blue}
