-- Goes for the star: up the ledges, by the lift, or over the see-saw, which the first bot holds down.
-- jostle load --clients 2 --bot ledges.lua --input-rate 20

local LADDER, SHAFT = 18.5, 34 -- where all the ledges overlap, and where there is none

-- Each gives the x to make for, and whether to jump.
local WAYS = {}

function WAYS.ledges(_, x, y, star)
  if y > star[2] + 3.2 then return SHAFT end
  if y < star[2] - 1.5 then return LADDER, math.abs(x - LADDER) < 1.5 end
  if y > star[2] + 1.5 and math.abs(x - star[1]) < 1 then return SHAFT end
  return star[1]
end

function WAYS.lift(_, x, y, star)
  local lift = world.mover("lift")
  if y > 25.5 then return star[1], x < 6 end
  if y > lift.at[2] and x < 5.5 then return 3 end
  if y > 4.5 then return x > 9 and 8 or 7.5 end
  return lift.at[2] < 2.5 and 3 or 7.5, lift.at[2] < 2.5 and x < 7
end

WAYS["see-saw"] = function(bot, x, y, star)
  local tilt = world.mover("see-saw").angle
  if y > 4.6 and x > 52 then return star[1] end
  if y > 9 then return 41 end
  if y < 3 + (x - 48) * math.tan(tilt) or x > 54 then
    local place = bot.index == 1 and 47 or 49.5
    return place, math.abs(x - place) < 0.5
  end
  if bot.index == 1 then return 39.5 end
  if tilt < 0.17 and x < 52 then return 49 end
  return 53.3, x > 52.9 and tilt > 0.17
end

function think(bot)
  local me, star = bot.mover, world.mover("star")
  if not me or not star or not star.data then return end
  local x, y = me.at[1], me.at[2]
  local goal, jumps = WAYS[star.data.way](bot, x, y, star.at)
  local run = math.max(-1, math.min(1, (goal - x - 0.12 * me.velocity[1]) * 1.2))
  -- It hops over whatever is in its way, and is a little slower than a person.
  local is_blocked = math.abs(run) == 1 and math.abs(me.velocity[1]) < 0.3 and math.random() < 0.2
  world.push({0.8 * run * bot.force, (jumps or is_blocked) and bot.force or 0})
end
