# Newton's cradle. Drag a ball aside with the mouse, and let it go.
size: [32, 18]
gravity: [0, -9.8]
max_blow: 5
kinds:
  steel: {radius: 1, mass: 1, bounce: 1, friction: 0, color: white}
movers:
  - {kind: steel, at: [4, 10], color: orange}
  - {kind: steel, at: [14, 6]}
  - {kind: steel, at: [16, 6]}
  - {kind: steel, at: [18, 6]}
  - {kind: steel, at: [20, 6]}
walls:
  - {name: beam, points: [[10, 16], [22, 16]]}
links:
  - {type: rope, a: 1, b: [12, 16]}
  - {type: rope, a: 2, b: [14, 16]}
  - {type: rope, a: 3, b: [16, 16]}
  - {type: rope, a: 4, b: [18, 16]}
  - {type: rope, a: 5, b: [20, 16]}
player: {radius: 0.7, mass: 1, bounce: 0.5, damping: 0.5, max_force: 30, area: [1, 0, 31, 3]}
