-- jostle test test.lua

local function drop_coin_on(game, player)
  game.set{mover = game.movers{kind = "coin"}[1].id, at = player.mover().at}
  game.step()
end

test("a push moves a runner", function()
  local game = open "game.yaml"
  local ada = game.join{name = "ada"}
  ada.push{force = {60, 0}}
  game.run(0.5)
  assert(ada.mover().at[1] > 6)
end)

test("ten coins win, even across a crash", function()
  local game = open "game.yaml"
  local ada = game.join{name = "ada"}
  for _ = 1, 5 do drop_coin_on(game, ada) end
  game.restart()
  for _ = 1, 5 do drop_coin_on(game, ada) end
  assert_equal(game.value("winner"), "ada")
  assert_equal(game.board{board = "wins"}.rows[1].score, 1)
  game.run_until(function() return not game.value("winner") end)
end)
