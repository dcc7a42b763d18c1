# Up to eight wrestlers in a ring that shrinks.
size: [56, 36]
rules: sumo.lua
about: Sumo. Shove the others out of the ring. A dash takes two seconds to come back.
actions: [dash]
max_players: 8
grace: 15
zones:
  - {name: ring, circle: [28, 18, 15], color: orange}
player: {radius: 1.7, mass: 100, bounce: 0.9, friction: 0.1, damping: 1.6, max_force: 1700,
         area: [20, 10, 36, 26]}
