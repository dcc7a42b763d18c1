-- Wrestles: it goes for the nearest rival, dashes when it is close, and fears the edge.
-- jostle load --clients 3 --bot sumo.lua

local distance = vec.distance

function think(bot)
  local me, middle = bot.mover, {bot.world_size[1] / 2, bot.world_size[2] / 2}
  if not me or me.fixed then return end
  local rival
  for _, other in ipairs(world.movers()) do
    if other.id ~= me.id and not other.fixed
      and (not rival or distance(me.at, other.at) < distance(me.at, rival.at)) then
      rival = other
    end
  end
  local ahead = {me.at[1] + 0.5 * me.velocity[1], me.at[2] + 0.5 * me.velocity[2]}
  local is_safe = rival and distance(ahead, middle) < math.max(distance(rival.at, middle), 7)
  local target = is_safe and rival.at or middle
  local gap = math.max(distance(me.at, target), 1)
  world.push({bot.force * (target[1] - me.at[1]) / gap, bot.force * (target[2] - me.at[2]) / gap})
  if is_safe and gap < 6 and bot.time > (bot.next_dash or 1) then
    bot.next_dash = bot.time + 2 + 3 * math.random()
    world.press("dash")
  end
end
