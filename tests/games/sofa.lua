local play = require "play"

test("it stays put for one player, and two deliver it", function()
  local game, first, second = play.start("sofa", 2)
  first.push{mover = "sofa", force = {300, 0}}
  game.run(1)
  assert_equal({game.value("sofa"), game.mover("sofa").velocity}, {"needs two", {0, 0}})
  second.push{mover = "sofa", force = {300, 0}}
  game.run(1)
  assert_equal(game.value("sofa"), "carried")
  game.restart()
  game.run(1)
  game.set{mover = "sofa", at = {9, 24}}
  assert_equal(game.value("sofa"), "delivered")
  assert_near(game.value("best time"), 2, 0.15)
  game.run_until(function() return game.value("sofa") == "needs two" end, 6)
end)
