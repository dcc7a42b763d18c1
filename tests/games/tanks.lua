local play = require "play"

test("a tank is hit where it was seen, and comes back", function()
  local game, shooter, target = play.start("tanks", 2)
  for _, armour in ipairs{"##-", "#--", "---"} do
    game.restart()
    game.step(55)
    play.place(game, shooter, {2, 4})
    play.place(game, target, {2, 12})
    game.step()
    local seen = game.time() * 60
    game.step(5)
    play.place(game, target, {60, 38})
    for _, buttons in ipairs{{"fire"}, {}, {"fire"}, {}} do
      shooter.input{buttons = buttons, aim = {2, 12}, seen = seen}
    end
    assert_equal(game.value("kills")[2], {"p2", 0, armour})
  end
  play.place(game, target, {2, 12})
  game.step(155)
  local mended = {{"p1", 1, "###"}, {"p2", 0, "###"}}
  assert_equal(game.value("kills"), mended)
  shooter.input{buttons = {"fire"}, aim = {2, 12}, seen = game.time() * 60 - 10}
  assert_equal(game.value("kills"), mended)
end)

test("a mine is known to its team, and ten kills win the level", function()
  local game, red, blue, ally = play.start("tanks", 3, {params = {mode = "teams"}})
  local function mines_known_to(player)
    local count = 0
    for _, mover in ipairs(player.get().movers) do count = count + (mover.kind == "mine" and 1 or 0) end
    return count
  end
  play.place(game, red, {3, 3})
  play.place(game, blue, {3, 9})
  play.place(game, ally, {61, 37})
  red.press("mine")
  game.restart()
  assert_equal({mines_known_to(red), mines_known_to(blue), mines_known_to(ally)}, {1, 0, 1})
  assert_fails(function() blue.get{mover = ally.mover().id} end, "no mover")

  game.set{mover = red.mover().id, at = {3, 15}, data = {armour = 3, kills = 9}}
  game.set{mover = blue.mover().id, at = {3, 4}, data = {armour = 1, kills = 0}}
  game.run_until(function() return game.level() == "dunes" end, 5)
  local rows = game.board{board = "tanks"}.rows
  assert_equal({rows[1].name, rows[2].name, #rows}, {"p1", "p3", 2})
  assert_equal({red.value("kills ever"), ally.value("kills ever")}, {1})
end)
