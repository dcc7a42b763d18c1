local play = require "play"

test("a cell grows on pellets, and then on another cell", function()
  local game, hunter, prey = play.start("cells", 2)
  play.persist(game, function() play.fetch_nearest(game, hunter, "pellet", 15) end,
               function() return hunter.mover().mass >= 16 end)
  assert_equal(#game.movers{kind = "pellet"}, 5000)
  game.restart()
  hunter.pull{to = false}
  local at = prey.mover().at
  play.place(game, hunter, vec.lerp(at, {180, 180}, 5 / vec.distance(at, {180, 180})))
  play.persist(game, function() play.run_at(hunter, at) end,
               function() return vec.distance(prey.mover().at, at) > 0 end)
  game.run(1.1)
  local leaders = game.value("leaders")
  assert_equal({leaders[1][1], leaders[2][1]}, {"p1", "p2"})
  assert(leaders[1][2] >= 24)
end)

test("a cell that an admin removes leaves the board", function()
  local game, first = play.start("cells", 2)
  game.remove{mover = first.mover().id}
  game.run(1.1)
  assert_equal(game.value("leaders"), {{"p2", 10}})
end)
