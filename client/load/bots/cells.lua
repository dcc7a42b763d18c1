-- Grazes, hunts smaller cells and flees larger ones.
-- jostle load --clients 50 --view 30 --bot cells.lua

local FULL_FORCE = 1e6 -- the cell's max_force cuts it down

function think(bot)
  local me = bot.mover
  if not me then return end
  -- Looking around is the costly part, so it does that a few times a second.
  if bot.time >= (bot.next_look or 0) then
    bot.next_look = bot.time + 0.15 + 0.1 * math.random()
    local target, sign = world.nearest(me.at, "pellet"), 1
    local other = world.nearest(me.at, "cell")
    if other then
      local gap = math.sqrt((other.at[1] - me.at[1]) ^ 2 + (other.at[2] - me.at[2]) ^ 2) - other.radius - me.radius
      local ratio = other.radius / me.radius
      if gap < 5 and (ratio > 1.12 or ratio < 0.89) then target, sign = other, ratio > 1 and -1 or 1 end
    end
    if target then
      local x = target.at[1] - me.at[1] - 0.2 * me.velocity[1]
      local y = target.at[2] - me.at[2] - 0.2 * me.velocity[2]
      local scale = sign * FULL_FORCE / math.max(math.sqrt(x * x + y * y), 0.01)
      bot.push = {x * scale, y * scale}
    end
  end
  if bot.push then world.push(bot.push) end
end
