# A thousand perfectly elastic discs at 20% fill. Without players its energy never changes. Players
# are small and damped, so that a thousand more of them neither fill the box nor boil it.
size: [62.67, 62.67]
max_blow: 5
movers:
  - {count: 1000, speed: 5.77, bounce: 1, friction: 0}
player: {mass: 2, bounce: 1, friction: 0, damping: 1, max_force: 16, area: [0, 0, 62.67, 62.67]}
