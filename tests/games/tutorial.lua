local play = require "play"

test("five coins win, and the game starts again", function()
  local game, player = play.start("../../docs/examples/coins.yaml", 1)
  local function coins() return game.value("coins")[1][2] end
  play.persist(game, function() play.fetch_nearest(game, player, "coin", 99) end,
               function() return coins() >= 5 end)
  player.say("brake")
  assert_equal(player.mover().velocity, {0, 0})
  player.pull{to = false}
  game.restart()
  game.run_until(function() return coins() == 0 end)
end)
