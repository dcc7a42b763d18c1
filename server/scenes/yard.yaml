# Seen from the side: dominoes, a see-saw, crates, a wrecking ball and a cart on the ground, and a
# rope bridge above them. The bridge holds a crowd of players, but not the anvil.
size: [64, 36]
gravity: [0, -9.8]
rules: yard.lua
about: Topple the dominoes, swing the wrecking ball, ride the cart, or drag the anvil onto the
  bridge.
actions: [stop or go, reset]
max_blow: 10
kinds:
  timber: {bounce: 0, friction: 0.6, max_force: 150, color: "#a9743f"}
  crate: {kind: timber, shape: {box: [1.6, 1.6]}, mass: 5, color: "#d9a45b"}
  domino: {kind: timber, shape: {box: [0.35, 2.4]}, mass: 2, friction: 0.4, max_force: 60,
           color: white}
  plank: {kind: timber, shape: {box: [1.4, 0.3]}, mass: 5, damping: 1}
  wheel: {radius: 0.8, mass: 5, spin: true, bounce: 0, friction: 1, max_force: 150, color: gray}
  tie: {type: rope, length: 0.3, point_a: [0.7, 0], point_b: [-0.7, 0], collide: false,
        color: "#e0cda0"}
  # The bridge's ends give a little, so that weight breaks them and a hard landing does not.
  lashing: {type: spring, length: 0.18, stiffness: 4000, damping: 60, breaks_at: 6500,
            color: "#e0cda0"}
  axle: {type: hinge, b: cart, motor: 0, strength: 120}
  ledge: {color: "#8d99ae"}
movers:
  - {kind: domino, name: first, at: [3, 1.2]}
  - {kind: domino, at: [4.5, 1.2]}
  - {kind: domino, at: [6, 1.2]}
  - {kind: domino, at: [7.5, 1.2]}
  - {kind: domino, at: [9, 1.2]}
  - {kind: domino, at: [10.5, 1.2]}
  - {kind: domino, at: [12, 1.2]}
  - {kind: domino, name: last, at: [13.5, 1.2]}

  - {kind: timber, name: seesaw, label: see-saw, at: [23, 1.5], shape: {box: [10, 0.4]}, mass: 10,
     color: teal}
  - {kind: timber, name: parcel, at: [19, 2.2], shape: {box: [1, 1]}, mass: 1, max_force: 40,
     color: yellow}

  - {kind: crate, at: [32.6, 0.8]}
  - {kind: crate, at: [34.3, 0.8]}
  - {kind: crate, at: [36, 0.8]}
  - {kind: crate, at: [33.45, 2.4]}
  - {kind: crate, at: [35.15, 2.4]}
  - {kind: crate, at: [33.45, 4]}
  - {kind: crate, at: [35.15, 4]}
  - {kind: crate, at: [34.3, 5.6]}
  - {kind: crate, at: [34.3, 7.2]}
  - {kind: crate, name: top, at: [34.3, 8.8]}

  - {name: ball, label: wrecking ball, at: [39.5, 3.4], radius: 1.5, mass: 80, bounce: 0.1,
     damping: 0.1, max_force: 700, color: "#6c757d"}

  - name: cart
    label: cart
    kind: timber
    at: [55, 1.4]
    shape: [{box: [5, 0.5]}, {box: [0.3, 1], at: [-2.35, 0.7]}, {box: [0.3, 1], at: [2.35, 0.7]}]
    mass: 25
    max_force: 300
    color: red
  - {kind: wheel, name: west wheel, at: [53.3, 0.8]}
  - {kind: wheel, name: east wheel, at: [56.7, 0.8]}

  - {kind: plank, name: plank1, at: [10.93, 17.63], angle: -0.37}
  - {kind: plank, name: plank2, at: [12.54, 17.10], angle: -0.27}
  - {kind: plank, name: plank3, at: [14.20, 16.73], angle: -0.16}
  - {kind: plank, name: plank4, at: [15.89, 16.55], angle: -0.05}
  - {kind: plank, name: plank5, at: [17.59, 16.55], angle: 0.05}
  - {kind: plank, name: plank6, at: [19.27, 16.73], angle: 0.16}
  - {kind: plank, name: plank7, at: [20.93, 17.10], angle: 0.27}
  - {kind: plank, name: plank8, at: [22.54, 17.63], angle: 0.37}
  - name: anvil
    label: anvil
    at: [5, 18]
    shape: {points: [[-1.2, 0], [1.2, 0], [0.5, 0.7], [1.6, 1.6], [-1.6, 1.6], [-0.5, 0.7]]}
    mass: 1200
    bounce: 0
    friction: 0.2
    max_force: 3600
    color: "#5c6b8a"
walls:
  - {kind: ledge, box: [0, 17.4, 10, 18]}
  - {kind: ledge, box: [23.47, 17.4, 32, 18]}
  - {kind: ledge, name: jib, points: [[36.5, 22], [42.5, 22]]}
  - {kind: ledge, name: trestle, points: [[22.3, 0], [23, 1.1], [23.7, 0]]}
links:
  - {type: hinge, name: pivot, a: seesaw, b: [23, 1.5], damping: 20}
  - {type: rope, name: chain, a: ball, b: [39.5, 22], color: gray}
  - {kind: axle, name: west axle, a: west wheel, at: [53.3, 0.8]}
  - {kind: axle, name: east axle, a: east wheel, at: [56.7, 0.8]}
  - {kind: lashing, name: west end, a: plank1, b: [10, 18], point_a: [-0.7, 0]}
  - {kind: tie, a: plank1, b: plank2}
  - {kind: tie, a: plank2, b: plank3}
  - {kind: tie, a: plank3, b: plank4}
  - {kind: tie, a: plank4, b: plank5}
  - {kind: tie, a: plank5, b: plank6}
  - {kind: tie, a: plank6, b: plank7}
  - {kind: tie, a: plank7, b: plank8}
  - {kind: lashing, name: east end, a: plank8, b: [23.47, 18], point_a: [0.7, 0]}
player: {radius: 0.8, mass: 6, bounce: 0.2, friction: 0.5, damping: 0.6, max_force: 150,
         area: [24, 19, 31, 24]}
