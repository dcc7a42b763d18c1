local play = require "play"

local function start_fight()
  local game, first, second = play.start("sumo", 2)
  game.run_until(function() return game.value("phase") == "fight" end)
  return game, first, second, function() return game.value("phase") ~= "fight" end
end

test("a dash must come back before the next, even after a restart", function()
  local game, wrestler = start_fight()
  wrestler.push{force = {0, 1}}
  wrestler.press("dash")
  game.restart()
  wrestler.press("dash")
  assert_equal(wrestler.mover().velocity, {0, 19})
end)

test("the last touch and the round both score", function()
  local game, first, second, is_decided = start_fight()
  play.persist(game, function() play.run_at(first, second.mover().at) end, is_decided)
  assert_equal(game.value("points"), {{"p1", 3}, {"p2", 0}})
  game.restart()
  game.run_until(function() return game.value("round") == 2 end)
  assert(not second.mover().fixed)
end)

test("it is a draw when both go out at once", function()
  local game, first, second, is_decided = start_fight()
  game.spawn{at = {16, 18}, velocity = {-20, 0}, mass = 1}
  play.place(game, first, {14, 18}, {-9, 0})
  play.place(game, second, {42, 18}, {9, 0})
  game.run_until(is_decided)
  assert_equal(game.value("phase"), "a draw")
end)

test("a wrestler needs no label", function()
  local game, first, _, is_decided = start_fight()
  game.set{mover = first.mover().id, label = false, at = {42, 18}, velocity = {9, 0}}
  game.run_until(is_decided)
  assert_equal(game.value("phase"), "p2 wins the round")
end)
