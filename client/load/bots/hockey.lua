-- Plays hockey: it guards its goal, and gets behind a puck in its own half to hit it.
-- jostle load --clients 1 --bot hockey.lua

function think(bot)
  local me, puck = bot.mover, world.mover("puck")
  if not me or not puck then return end
  local forward = bot.seat == 0 and 1 or -1
  local x, y = puck.at[1] + 0.1 * puck.velocity[1], puck.at[2] + 0.1 * puck.velocity[2]
  local target = {32 - 23 * forward, 18 + (y - 18) / 3}
  if (x - 32) * forward < 1 then
    -- Its aim wanders, or it would miss in the same way for ever.
    local dx, dy = 32 + 30 * forward - x, 18 + 7 * math.sin(1.7 * bot.time + bot.index) - y
    local length = math.sqrt(dx * dx + dy * dy)
    local is_behind = (x - me.at[1]) * dx + (y - me.at[2]) * dy > 1.5 * length
    local back = is_behind and -1.5 or 5
    target = {x - back * dx / length, y - back * dy / length}
    if (me.at[1] - x) * forward > 0 then target[2] = y + (me.at[2] > y and 4.5 or -4.5) end
    -- A puck against the boards cannot be got behind, so it is knocked loose.
    if (x - 32) * forward < -22 and bot.time % 3 < 1 then target = {x, y} end
  end
  world.pull(target)
end
