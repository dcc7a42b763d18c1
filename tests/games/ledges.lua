local play = require "play"

test("the gold star takes two", function()
  local game, leaper, helper = play.start("ledges", 2)
  local function leap()
    play.place(game, leaper, {53.3, 4.4})
    game.run(1)
    leaper.push{force = {5000, 5000}, ["for"] = 1.5}
    game.run(2.5)
    return {game.value("stars")[1][2], game.value("stars")[2][2]}
  end
  game.set{mover = "star", at = {58.5, 7.2}, data = {way = "see-saw"}}
  assert_equal(leap(), {0, 0})
  play.place(game, helper, {40, 6.5})
  game.run(2)
  game.restart()
  assert_equal(leap(), {3, 3})
end)
