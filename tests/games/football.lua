local play = require "play"

test("a match has a kick-off, a goal and a full time", function()
  local game, red, blue = play.start("football", 2)
  blue.pull{to = {32, 19}}
  game.run(2)
  assert(blue.mover().at[1] > 38.8)
  blue.pull{to = {50, 34}}
  play.persist(game, function()
    play.run_at(red, game.mover("ball").at)
    red.press("kick")
  end, function() return game.value("score")[1] == 1 end)
  red.push{force = {0, 0}}
  game.restart()
  game.run_until(function() return vec.distance(game.mover("ball").at, {32, 19}) == 0 end)
  game.state{key = "_left", value = 1}
  game.run_until(function() return game.value("clock") == "0:00" end)
  game.run_until(function() return game.value("score")[1] == 0 end)
end)

test("a kick opens the circle once", function()
  local game, red = play.start("football", 2)
  play.place(game, red, {30.65, 17.65})
  red.press("kick")
  game.step(2)
  local opened = game.geometry()
  assert_equal(opened.walls[6].hits, {})
  game.set{mover = "ball", at = {20, 10}, velocity = {0, 0}}
  play.place(game, red, {18.3, 10}, {5, 0})
  game.step(20)
  assert(game.mover("ball").at[1] > 20)
  assert_equal(game.geometry().geometry, opened.geometry)
end)

test("small sides lock when they are full, and a user with two seats wins once", function()
  local game = open("football", {params = {side = 2}})
  local players = {}
  for i, user in ipairs{"ada", "bob", "ada", "cy"} do
    players[i] = game.join{user = user, data = {team = "blue"}}
  end
  assert_equal({game.player(1).team, game.player(2).team, game.player(3).team}, {"blue", "red", "blue"})
  assert_fails(game.join, "locked")
  game.state{key = "score", value = {0, 2}}
  game.state{key = "_left", value = 1}
  game.run(1.2)
  assert_equal(game.board{board = "football"}.rows, {{user = "ada", name = "player 1", score = 1}})
  assert_equal({players[1].value("won"), players[2].value("won")}, {"1 of 1", "0 of 1"})
end)
