# Seen from above. The floor holds the boulder with 490 N and drags at 412 N, and a player has
# 300 N: it takes two.
size: [64, 36]
floor: 0.35
floor_static: 0.4167
max_blow: 20
movers:
  - {name: boulder, at: [26, 18], radius: 3.2, mass: 120, bounce: 0.1, max_speed: 8, max_force: 300,
     color: gray}
  - {count: 14, area: [30, 2, 62, 34], radius: [0.5, 0.9], mass: [1, 4], bounce: 0.6,
     color: brown}
walls:
  - {points: [[40, 0], [40, 9]]}
  - {points: [[40, 27], [40, 36]]}
zones:
  - {name: stand, circle: [54, 18, 5], color: green}
  - {name: ice, box: [6, 27, 22, 34], floor: 0.02, color: cyan}
player: {radius: 1.1, mass: 6, bounce: 0.1, friction: 0.6, max_force: 300, max_speed: 14,
         damping: 1, area: [3, 8, 16, 26]}
