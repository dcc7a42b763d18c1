-- Ways to play that several games' tests share.
local play = {}

-- Returns the game, and then its players: p1, p2 and so on.
function play.start(scene, count, options)
  local game, players = open(scene, options), {}
  for i = 1, count do players[i] = game.join{name = "p" .. i} end
  return game, table.unpack(players)
end

function play.run_at(player, point)
  player.push{force = vec.scale(vec.unit(vec.sub(point, player.mover().at)), 1e6)}
end

function play.fetch_nearest(game, player, kind, reach)
  local at, nearest = player.mover().at, nil
  for _, id in ipairs(game.query{circle = {at[1], at[2], reach}}.movers) do
    local mover = game.mover(id)
    if mover.kind == kind and (not nearest or vec.distance(at, mover.at) < vec.distance(at, nearest)) then
      nearest = mover.at
    end
  end
  player.pull{to = nearest or at}
end

-- Acts ten times a second until the condition holds.
function play.persist(game, act, condition)
  for _ = 1, 3000 do
    if condition() then return end
    act()
    game.step(6)
  end
  error("it never came about", 2)
end

function play.place(game, player, at, velocity)
  game.set{mover = player.mover().id, at = at, velocity = velocity or {0, 0}}
end

return play
