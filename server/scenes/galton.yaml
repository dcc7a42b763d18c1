# A Galton board: beads fall through rows of pegs and heap up in a bell curve. Reset to pour again.
size: [40, 64]
gravity: [0, -9.8]
max_blow: 1
kinds:
  peg: {radius: 0.55, fixed: true, bounce: 0.2, friction: 0, color: gray}
  bead: {radius: 0.3, mass: 0.1, bounce: 0.2, friction: 0, damping: 1.5, color: yellow}
movers:
  - {kind: peg, at: [17, 41.0]}
  - {kind: peg, at: [20, 41.0]}
  - {kind: peg, at: [23, 41.0]}
  - {kind: peg, at: [15.5, 38.6]}
  - {kind: peg, at: [18.5, 38.6]}
  - {kind: peg, at: [21.5, 38.6]}
  - {kind: peg, at: [24.5, 38.6]}
  - {kind: peg, at: [14, 36.2]}
  - {kind: peg, at: [17, 36.2]}
  - {kind: peg, at: [20, 36.2]}
  - {kind: peg, at: [23, 36.2]}
  - {kind: peg, at: [26, 36.2]}
  - {kind: peg, at: [12.5, 33.8]}
  - {kind: peg, at: [15.5, 33.8]}
  - {kind: peg, at: [18.5, 33.8]}
  - {kind: peg, at: [21.5, 33.8]}
  - {kind: peg, at: [24.5, 33.8]}
  - {kind: peg, at: [27.5, 33.8]}
  - {kind: peg, at: [11, 31.4]}
  - {kind: peg, at: [14, 31.4]}
  - {kind: peg, at: [17, 31.4]}
  - {kind: peg, at: [20, 31.4]}
  - {kind: peg, at: [23, 31.4]}
  - {kind: peg, at: [26, 31.4]}
  - {kind: peg, at: [29, 31.4]}
  - {kind: peg, at: [9.5, 29.0]}
  - {kind: peg, at: [12.5, 29.0]}
  - {kind: peg, at: [15.5, 29.0]}
  - {kind: peg, at: [18.5, 29.0]}
  - {kind: peg, at: [21.5, 29.0]}
  - {kind: peg, at: [24.5, 29.0]}
  - {kind: peg, at: [27.5, 29.0]}
  - {kind: peg, at: [30.5, 29.0]}
  - {kind: peg, at: [8, 26.6]}
  - {kind: peg, at: [11, 26.6]}
  - {kind: peg, at: [14, 26.6]}
  - {kind: peg, at: [17, 26.6]}
  - {kind: peg, at: [20, 26.6]}
  - {kind: peg, at: [23, 26.6]}
  - {kind: peg, at: [26, 26.6]}
  - {kind: peg, at: [29, 26.6]}
  - {kind: peg, at: [32, 26.6]}
  - {kind: peg, at: [6.5, 24.2]}
  - {kind: peg, at: [9.5, 24.2]}
  - {kind: peg, at: [12.5, 24.2]}
  - {kind: peg, at: [15.5, 24.2]}
  - {kind: peg, at: [18.5, 24.2]}
  - {kind: peg, at: [21.5, 24.2]}
  - {kind: peg, at: [24.5, 24.2]}
  - {kind: peg, at: [27.5, 24.2]}
  - {kind: peg, at: [30.5, 24.2]}
  - {kind: peg, at: [33.5, 24.2]}
  - {kind: peg, at: [5, 21.8]}
  - {kind: peg, at: [8, 21.8]}
  - {kind: peg, at: [11, 21.8]}
  - {kind: peg, at: [14, 21.8]}
  - {kind: peg, at: [17, 21.8]}
  - {kind: peg, at: [20, 21.8]}
  - {kind: peg, at: [23, 21.8]}
  - {kind: peg, at: [26, 21.8]}
  - {kind: peg, at: [29, 21.8]}
  - {kind: peg, at: [32, 21.8]}
  - {kind: peg, at: [35, 21.8]}
  - {kind: peg, at: [3.5, 19.4]}
  - {kind: peg, at: [6.5, 19.4]}
  - {kind: peg, at: [9.5, 19.4]}
  - {kind: peg, at: [12.5, 19.4]}
  - {kind: peg, at: [15.5, 19.4]}
  - {kind: peg, at: [18.5, 19.4]}
  - {kind: peg, at: [21.5, 19.4]}
  - {kind: peg, at: [24.5, 19.4]}
  - {kind: peg, at: [27.5, 19.4]}
  - {kind: peg, at: [30.5, 19.4]}
  - {kind: peg, at: [33.5, 19.4]}
  - {kind: peg, at: [36.5, 19.4]}
  - {kind: bead, count: 400, area: [6, 55, 34, 64]}
walls:
  - {points: [[4, 64], [4, 55], [19, 45], [19, 43.5]]}
  - {points: [[36, 64], [36, 55], [21, 45], [21, 43.5]]}
  - {points: [[3.5, 0], [3.5, 17.5]]}
  - {points: [[6.5, 0], [6.5, 17.5]]}
  - {points: [[9.5, 0], [9.5, 17.5]]}
  - {points: [[12.5, 0], [12.5, 17.5]]}
  - {points: [[15.5, 0], [15.5, 17.5]]}
  - {points: [[18.5, 0], [18.5, 17.5]]}
  - {points: [[21.5, 0], [21.5, 17.5]]}
  - {points: [[24.5, 0], [24.5, 17.5]]}
  - {points: [[27.5, 0], [27.5, 17.5]]}
  - {points: [[30.5, 0], [30.5, 17.5]]}
  - {points: [[33.5, 0], [33.5, 17.5]]}
  - {points: [[36.5, 0], [36.5, 17.5]]}
player: {radius: 0.7, mass: 1, bounce: 0.3, damping: 0.5, max_force: 30, area: [0, 44, 9, 49]}
