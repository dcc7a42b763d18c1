# Seen from above. The floor holds the sofa with 470 N and drags at 353 N, and a player has 300 N:
# it takes two. The sofa is 5.4 m across at its narrowest and a door is 3.6 m, so it must be turned
# and worked round each doorpost.
size: [56, 32]
rules: sofa.lua
about: It takes two to move the sofa. Turn it through the doors and onto the green rug in time.
floor: 0.45
floor_static: 0.6
kinds:
  plaster: {color: "#c9c2b4", bounce: 0, friction: 0.1}
  parcel: {shape: {box: [1.4, 1.4]}, mass: 4, bounce: 0.1, max_force: 100, max_speed: 10,
           color: "#b98a54"}
  plant: {radius: 0.8, mass: 6, bounce: 0.2, max_force: 100, max_speed: 10, color: green}
movers:
  - name: sofa
    label: sofa
    at: [14, 6]
    angle: 1.5708
    shape: {points: [[0, 0], [6, 0], [6, 1.6], [1.6, 1.6], [1.6, 6], [0, 6]]}
    mass: 80
    bounce: 0
    friction: 1
    max_force: 300
    max_speed: 4
    color: "#d1495b"
  - {kind: parcel, at: [51, 2]}
  - {kind: parcel, at: [53, 2.4], angle: 0.3}
  - {kind: parcel, at: [52.5, 4.5], angle: 1}
  - {kind: parcel, at: [50, 29], angle: 0.5}
  - {kind: plant, at: [54, 30]}
  - {kind: plant, at: [2, 30]}
  - {kind: plant, at: [2, 18.4]}
walls:
  - {kind: plaster, box: [25.8, 0, 26.2, 5.2]}
  - {kind: plaster, box: [25.8, 8.8, 26.2, 22.2]}
  - {kind: plaster, box: [25.8, 25.8, 26.2, 32]}
  - {kind: plaster, box: [0, 15.8, 25.8, 16.2]}
  - {kind: plaster, box: [26.2, 15.8, 42, 16.2]}
  - {kind: plaster, box: [45.6, 15.8, 56, 16.2]}
zones:
  - {name: rug, box: [5, 19, 14, 29], color: green}
player: {radius: 0.8, mass: 8, bounce: 0, friction: 1, max_force: 300, max_speed: 9, damping: 2,
         area: [1, 2, 6, 14]}
