-- Each bot circles the middle of the world, at a distance and in a direction of its own.
-- jostle load --clients 50 --bot orbit.lua

function think(bot)
  local me = bot.mover
  if not me then return end
  local width, height = bot.world_size[1], bot.world_size[2]
  bot.orbit = bot.orbit or (0.15 + 0.3 * math.random()) * math.min(width, height)
  bot.lead = bot.lead or (math.random(2) == 1 and 0.3 or -0.3)

  local angle = math.atan(me.at[2] - height / 2, me.at[1] - width / 2) + bot.lead
  world.pull({width / 2 + bot.orbit * math.cos(angle), height / 2 + bot.orbit * math.sin(angle)})
end
