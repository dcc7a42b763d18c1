# Seen from above. The floor holds the boulder with 490 N and drags at 412 N, and a player has
# 300 N: it takes two. The boulder and the players are rough, so that a disc grips where it pushes.
size: [64, 36]
rules: boulder.lua
about: The boulder is too heavy for one. Roll it onto the stand together, and the door opens.
floor: 0.35
floor_static: 0.4167
max_blow: 20
movers:
  - {name: boulder, at: [26, 18], radius: 3.2, mass: 120, bounce: 0.1, max_speed: 8, max_force: 300,
     friction: 4, color: gray}
  - {count: 14, area: [30, 2, 62, 26], radius: [0.5, 0.9], mass: [1, 4], bounce: 0.6,
     max_force: 100, max_speed: 20, color: brown}
  - {count: 8, area: [51, 30, 63, 35], radius: 0.7, mass: 0.5, max_force: 100, color: yellow}
walls:
  - {points: [[40, 0], [40, 9]]}
  - {points: [[40, 27], [40, 36]]}
  - {points: [[49, 36], [49, 28], [53, 28]]}
  - {points: [[60, 28], [64, 28]]}
  - {name: door, points: [[53, 28], [60, 28]], color: red}
zones:
  - {name: stand, circle: [54, 18, 5], color: green}
  - {name: ice, box: [6, 27, 22, 34], floor: 0.02, color: cyan}
player: {radius: 1.1, mass: 6, bounce: 0.1, friction: 4, max_force: 300, max_speed: 14,
         damping: 1, area: [3, 8, 16, 26]}
