size: [48, 27]
rules: coins.lua
about: Collect five coins before anyone else. The brake stops you dead.
actions: [brake]
kinds:
  coin: {radius: 0.7, sensor: true, shared: false, color: yellow}
movers:
  - {kind: coin, count: 3}
zones:
  - {name: mud, circle: [24, 13.5, 5], drag: 3, color: brown}
player: {radius: 1.2, mass: 2, damping: 1, max_force: 50, area: [2, 2, 8, 25]}
