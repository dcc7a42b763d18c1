local play = require "play"

local function run_until_open(game)
  game.run_until(function() return game.value("door") == "open" end)
end

test("two players who pull open the door, and a reset shuts it", function()
  local game, first, second = play.start("boulder", 2)
  first.pull{mover = "boulder", to = {54, 18}}
  second.pull{mover = "boulder", to = {54, 18}}
  game.run(1)
  game.restart()
  run_until_open(game)
  for _, wall in ipairs(game.geometry().walls) do assert(wall.name ~= "door") end
  game.reset()
  assert_equal(game.value("door"), "shut")
end)

test("two players shove it home with their discs", function()
  local game, first, second = play.start("boulder", 2)
  for player, y in pairs{[first] = 16.2, [second] = 19.6} do
    play.place(game, player, {20, y})
    player.push{force = {300, 0}}
  end
  run_until_open(game)
end)

test("one player cannot move it by any trick", function()
  local game, player = play.start("boulder", 1)
  for _ = 1, 10 do
    play.place(game, player, {12, 18}, {14, 0})
    player.push{force = {300, 0}}
    player.push{mover = "boulder", force = {300, 0}}
    player.blow{force = {20, 0}}
    game.run(2)
  end
  assert(game.mover("boulder").at[1] < 26.2)
end)
