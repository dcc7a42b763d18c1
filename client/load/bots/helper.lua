-- Helps with the boulder: while a person leans on it, a bot comes alongside and pushes the same
-- way. Otherwise it strolls around it, and waits for someone to start.
-- jostle load --clients 3 --bot helper.lua
local NEAR = 2.5 -- m, which leaves room for a disc that is caught between the two
local PATIENCE = 0.6 -- s for which it goes on after the person has lost touch

local function towards(from, to, size)
  local x, y = to[1] - from[1], to[2] - from[2]
  local scale = size / math.max(math.sqrt(x * x + y * y), 3)
  return {x * scale, y * scale}
end

-- The direction in which people are leaning on it, as an angle, or nil if nobody is.
local function heading_of(boulder)
  local sum_x, sum_y
  for _, mover in ipairs(world.movers()) do
    local x, y = boulder.at[1] - mover.at[1], boulder.at[2] - mover.at[2]
    local is_person = mover.owner and not (mover.label or ""):match("^bot ")
    if is_person and math.sqrt(x * x + y * y) < boulder.radius + mover.radius + NEAR then
      sum_x, sum_y = (sum_x or 0) + x, (sum_y or 0) + y
    end
  end
  return sum_x and math.atan(sum_y, sum_x)
end

function think(bot)
  local me, boulder = bot.mover, world.mover("boulder")
  if not me or not boulder then return end
  bot.phase = bot.phase or 2 * math.pi * math.random()
  local heading = heading_of(boulder)
  if heading then bot.heading, bot.helps_until = heading, bot.time + PATIENCE end

  local angle, gap = bot.phase + bot.time / 3, 5
  if bot.time < (bot.helps_until or 0) then
    angle, gap = bot.heading + (bot.index % 2 == 0 and 1.8 or -1.8), 1
    world.push({0.6 * bot.force * math.cos(bot.heading), 0.6 * bot.force * math.sin(bot.heading)}, boulder.id)
  end
  local reach = boulder.radius + me.radius + gap
  local spot = {boulder.at[1] + reach * math.cos(angle), boulder.at[2] + reach * math.sin(angle)}
  world.push(towards(me.at, spot, 0.4 * bot.force))
end
