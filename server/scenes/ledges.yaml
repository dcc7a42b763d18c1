# Seen from the side. A walker jumps 3.2 m. The vault's shelf is 6 m up, so it is reached only from
# the see-saw's short end, while someone else stands on the long one.
size: [60, 34]
gravity: [0, -25]
rules: ledges.lua
about: Run with left and right, jump with up, and get to the star first. The gold one takes two.
max_players: 8
grace: 20
snapshot_rate: 60
kinds:
  ledge: {one_way: [0, 1], color: "#7be08a"}
  rock: {color: "#8f98b0"}
movers:
  - {name: lift, label: lift, at: [3, 0.3], shape: {box: [5, 0.4]}, fixed: true, one_way: [0, 1],
     bounce: 0, shared: false, color: cyan}
  - {name: see-saw, at: [46, 2.2], shape: {box: [16, 0.3]}, mass: 12, bounce: 0, friction: 0.8,
     one_way: [0, 1], shared: false, color: "#b98a54"}
  - {name: star, at: [20, 4], radius: 0.6, sensor: true, fixed: true, shared: false, color: white}
links:
  - {type: hinge, a: see-saw, b: [48, 2.2], limits: [-0.33, 0.195], motor: -1, strength: 1400}
walls:
  - {kind: ledge, points: [[12, 2.8], [22, 2.8]]}
  - {kind: ledge, points: [[16, 5.6], [26, 5.6]]}
  - {kind: ledge, points: [[11, 8.4], [21, 8.4]]}
  - {kind: ledge, points: [[17, 11.2], [29, 11.2]]}
  - {kind: ledge, points: [[10, 14], [20, 14]]}
  - {kind: ledge, points: [[17, 16.8], [31, 16.8]]}
  - {kind: ledge, points: [[5.7, 26], [16, 26]]}
  - {kind: ledge, points: [[54.5, 6], [60, 6]], color: yellow}
  - {kind: rock, box: [44, 11.5, 60, 12.5]}
player:
  shape: {capsule: [0.8, 0.5], angle: 1.5707963267948966}
  mass: 60
  max_force: 5000
  area: [8, 1, 34, 2]
  control: {type: walker, speed: 9, jump: 3.2, air: 0.5}
