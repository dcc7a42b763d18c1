# Mixed masses under gravity, with a ramp, a shelf and a pool. Seen from the side.
size: [64, 36]
gravity: [0, -9.8]
max_blow: 30
kinds:
  feather: {radius: 0.6, mass: 0.3, bounce: 0.7, friction: 0.4, spin: true, damping: 0.15,
            color: cyan}
  ball: {radius: 0.9, mass: 2, bounce: 0.8, friction: 0.4, spin: true, damping: 0.1, color: yellow}
  stone: {radius: 1.4, mass: 15, bounce: 0.3, friction: 0.6, color: orange}
movers:
  - {name: boulder, at: [9, 30], radius: 2.6, mass: 60, bounce: 0.2, friction: 0.6, spin: true,
     damping: 0.1, color: gray}
  - {kind: stone, count: 4, area: [16, 20, 62, 35]}
  - {kind: ball, count: 12, area: [16, 14, 62, 35], speed: 6}
  - {kind: feather, count: 20, area: [2, 20, 62, 35], speed: 6}
walls:
  - {name: ramp, points: [[0, 20], [18, 13]]}
  - {name: shelf, points: [[27, 21], [38, 21]]}
  - {name: rim, points: [[46, 0], [46, 10]]}
zones:
  - {name: pool, box: [46, 0, 64, 9], drag: 3, gravity: [0, -2], color: blue}
player: {radius: 1.2, mass: 5, bounce: 0.4, friction: 0.5, damping: 0.4, max_force: 160,
         area: [20, 2, 44, 12]}
