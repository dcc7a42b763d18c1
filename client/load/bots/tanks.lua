-- Drives a tank: it closes on the nearest rival, circles it, and fires with an unsteady aim.
-- jostle load --clients 3 --bot tanks.lua

local distance = vec.distance

function think(bot)
  local me, rival = bot.mover, nil
  if not me or me.fixed then return end
  for _, other in ipairs(world.movers()) do
    if other.owner and other.id ~= me.id and not other.fixed
      and (not rival or distance(me.at, other.at) < distance(me.at, rival.at)) then
      rival = other
    end
  end
  local target = rival and rival.at or {32 + 20 * math.cos(bot.time / 4), 20 + 12 * math.sin(bot.time / 4)}
  local gap = distance(me.at, target)
  local way = math.atan(target[2] - me.at[2], target[1] - me.at[1]) + (gap < 14 and 1.4 or 0)
  local left = (way - me.angle + math.pi) % (2 * math.pi) - math.pi

  -- When it has not moved for a while, it backs off and turns.
  if distance(me.velocity, {0, 0}) > 1.5 or not bot.moved then bot.moved = bot.time end
  if bot.time - bot.moved > 0.8 then bot.backs_until, bot.moved = bot.time + 0.7, bot.time + 0.7 end
  local is_backing = bot.time < (bot.backs_until or 0)
  local steer = is_backing and 1 or math.max(-1, math.min(1, -1.5 * left))
  world.push({steer * bot.force, (is_backing and -1 or math.abs(left) < 1.2 and 0.85 or 0.3) * bot.force})

  if not rival then return end
  world.aim({target[1] + gap / 6 * math.sin(3 * bot.time), target[2] + gap / 6 * math.cos(2.3 * bot.time)})
  if gap < 28 and bot.time > (bot.next_shot or 2) then
    bot.next_shot = bot.time + 1 + math.random()
    world.press("fire")
  end
end
