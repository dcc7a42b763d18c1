-- A player for `jostle load`: it runs for the nearest coin.

function think(bot)
  local me = bot.mover
  local coin = me and world.nearest(me.at, "coin")
  if not coin then return end
  local gap = vec.sub(coin.at, vec.add(me.at, vec.scale(me.velocity, 0.2)))
  world.push(vec.scale(vec.limit(gap, 1), 0.6 * bot.force))
  if vec.length(gap) > 12 and math.random() < 0.02 then world.press("dash") end
end
