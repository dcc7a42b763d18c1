local play = require "play"

test("there are two mallets, each in its half, and nobody pushes the puck", function()
  local game, red, blue = play.start("hockey", 2)
  assert_fails(game.join, "players")
  assert_fails(function() red.push{mover = "puck", force = "1@0"} end, "push")
  blue.pull{to = {10, 30}}
  game.run(3)
  assert(blue.mover().at[1] > 34)
end)

test("a match goes to seven, and starts again", function()
  local game, red, blue = play.start("hockey", 2)
  local function red_shoots() red.pull{to = {44, 18}} blue.pull{to = {52, 32}} end
  local function blue_shoots() red.pull{to = {12, 32}} blue.pull{to = {20, 18}} end
  local function score_is(score) return function() return table.concat(game.value("score"), " ") == score end end

  play.persist(game, red_shoots, score_is("1 0"))
  game.restart()
  play.persist(game, blue_shoots, score_is("1 1"))
  game.state{key = "score", value = {6, 1}}
  play.persist(game, red_shoots, score_is("7 1"))
  assert_equal(game.value("match"), "p1 wins")
  game.restart()
  game.run_until(score_is("0 0"))
end)

test("a goal against an empty side is an own goal", function()
  local game = play.start("hockey", 1)
  game.events("message")
  game.set{mover = "puck", at = {2, 18}}
  assert_equal(game.events("message")[1].data, "An own goal!")
end)
