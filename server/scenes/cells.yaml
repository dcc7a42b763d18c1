# Eat and grow. Pellets are sensors that only cells hit, so they sleep until one comes by.
size: [360, 360]
rules: cells.lua
about: Cells. Eat pellets to grow, and smaller cells too. Keep away from bigger ones.
follow: 16
grace: 10
snapshot_rate: 20
kinds:
  pellet: {radius: 0.35, sensor: true, fixed: true, layer: pellet, hits: [cell]}
  cell: {radius: 1, mass: 10, bounce: 0.3, friction: 0, damping: 3, max_force: 420, layer: cell}
movers:
  - {kind: pellet, count: 1250, color: yellow}
  - {kind: pellet, count: 1250, color: cyan}
  - {kind: pellet, count: 1250, color: pink}
  - {kind: pellet, count: 1250, color: green}
player: {kind: cell, area: [0, 0, 360, 360]}
