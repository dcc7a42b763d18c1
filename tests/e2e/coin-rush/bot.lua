-- A player for `jostle load`: it runs for the nearest coin.

function think(bot)
  local me = bot.mover
  local coin = me and world.nearest(me.at, "coin")
  if not coin then return end
  local x = coin.at[1] - me.at[1] - 0.2 * me.velocity[1]
  local y = coin.at[2] - me.at[2] - 0.2 * me.velocity[2]
  local distance = math.max(math.sqrt(x * x + y * y), 1)
  world.push({0.6 * bot.force * x / distance, 0.6 * bot.force * y / distance})
  if distance > 12 and math.random() < 0.02 then world.press("dash") end
end
