-- Helps with the boulder: while it moves, a bot lends its weight in that direction. Otherwise it
-- strolls around it, and waits for someone to start.
-- jostle load --clients 3 --bot helper.lua

local function towards(from, to, size)
  local x, y = to[1] - from[1], to[2] - from[2]
  local scale = size / math.max(math.sqrt(x * x + y * y), 3)
  return {x * scale, y * scale}
end

function think(bot)
  local me, boulder = bot.mover, world.mover("boulder")
  if not me or not boulder then return end
  local vx, vy = boulder.velocity[1], boulder.velocity[2]
  local is_moving = vx * vx + vy * vy > 0.04
  bot.phase = bot.phase or 2 * math.pi * math.random()

  local angle = is_moving and math.atan(-vy, -vx) + 0.4 * math.sin(bot.phase) or bot.phase + bot.time / 3
  local reach = boulder.radius + me.radius + (is_moving and -0.5 or 5)
  local spot = {boulder.at[1] + reach * math.cos(angle), boulder.at[2] + reach * math.sin(angle)}
  world.push(towards(me.at, spot, 0.4 * bot.force))
end
