# A sun and four planets. The sun's `attracts` is 100 pi², so T²/a³ is 0.04 s²/m³ for every orbit.
# Each planet attracts in proportion to its mass, and weakly enough to leave the others in orbit.
size: [100, 100]
rules: orbits.lua
about: Nudge a planet with the mouse. Its period T and its orbit's size a change, but T²/a³
  does not.
actions: [reset]
kinds:
  planet: {bounce: 0.5, friction: 0}
  ship: {radius: 0.7, mass: 0.5, bounce: 0.5, friction: 0, max_force: 3, max_speed: 30}
movers:
  - {name: sun, label: Sun, at: [50, 50], radius: 3.5, mass: 100000, attracts: 986.96, fixed: true,
     shared: false, bounce: 0.5, color: "#ffd23f"}
  - {kind: planet, name: ember, label: Ember, at: [58, 50], velocity: "11.6@90", radius: 0.8,
     mass: 2, attracts: 0.02, max_force: 6, color: "#e07a5f"}
  - {kind: planet, name: pearl, label: Pearl, at: [50, 65], velocity: "8.11@180", radius: 1.1,
     mass: 5, attracts: 0.05, max_force: 15, color: "#f2e8cf"}
  - {kind: planet, name: marble, label: Marble, at: [27, 50], velocity: "6.55@270", radius: 1.3,
     mass: 6, attracts: 0.06, max_force: 18, color: "#4ea8de"}
  - {kind: planet, name: giant, label: Giant, at: [50, 17], velocity: "5.55@0", radius: 2,
     mass: 15, attracts: 0.15, max_force: 45, color: "#b388eb"}
# Ships start in an orbit of their own, outside the planets'.
player:
  - {kind: ship, at: [95, 50], velocity: "4.683@90"}
  - {kind: ship, at: [5, 50], velocity: "4.683@270"}
  - {kind: ship, at: [50, 95], velocity: "4.683@180"}
  - {kind: ship, at: [50, 5], velocity: "4.683@0"}
