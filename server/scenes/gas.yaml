# A thousand perfectly elastic discs at 20% fill. Its energy never changes until someone pushes.
size: [62.67, 62.67]
max_blow: 5
movers:
  - {count: 1000, speed: 5.77, bounce: 1, friction: 0}
player: {radius: 1.2, mass: 8, bounce: 1, friction: 0, damping: 0.5, max_force: 200,
         area: [0, 0, 62.67, 62.67]}
