local play = require "play"

test("the cart turns round at the end of its lane, and parks at a press", function()
  local game, player = play.start("yard", 1)
  game.run_until(function() return game.mover("cart").velocity[1] < -1 and game.time() > 1 end)
  game.restart()
  player.press("stop or go")
  game.run(3)
  assert_equal(game.value("cart"), "parked")
  assert_near(game.mover("cart").velocity, {0, 0}, 0.05)
end)
