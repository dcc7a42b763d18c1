-- Plays football: the nearest of a team goes round the ball and shoots, and the rest keep a place.
-- jostle load --clients 5 --bot football.lua

local distance = vec.distance

-- How many of its team are nearer to the ball.
local function rank(me, ball)
  local count = 0
  for _, other in ipairs(world.movers("footballer")) do
    if other.color == me.color and distance(other.at, ball) < distance(me.at, ball) then count = count + 1 end
  end
  return count
end

function think(bot)
  local me, ball = bot.mover, world.mover("ball")
  if not me or not ball then return end
  local forward = bot.seat % 2 == 0 and 1 or -1
  local at = {ball.at[1] + 0.2 * ball.velocity[1], ball.at[2] + 0.2 * ball.velocity[2]}
  local place = rank(me, at)
  local target = place == 1 and {32 - 26 * forward, 19 + (at[2] - 19) / 4}
    or {at[1] - 7 * forward, 19 + (bot.index % 3 - 1) * 9}
  if place == 0 then
    -- Its aim wanders, or it would miss in the same way for ever.
    local goal = {32 + 30 * forward, 19 + 4 * math.sin(1.3 * bot.time + bot.index)}
    local x, y = (goal[1] - at[1]) / distance(goal, at), (goal[2] - at[2]) / distance(goal, at)
    local gap = math.max(distance(me.at, at), 0.1)
    local behind = ((at[1] - me.at[1]) * x + (at[2] - me.at[2]) * y) / gap
    local side = (me.at[2] - at[2]) * x - (me.at[1] - at[1]) * y > 0 and 2.4 or -2.4
    -- A ball against the boards cannot be got behind, so it is knocked loose.
    local is_stuck = distance(ball.velocity, {0, 0}) < 1 and gap < 4 and bot.time % 4 < 1
    target = (behind > 0.85 or is_stuck) and at or behind > 0 and {at[1] - 2.4 * x, at[2] - 2.4 * y}
      or {at[1] - x - side * y, at[2] - y + side * x}
    bot.has_kicked = not bot.has_kicked and distance(me.at, ball.at) < 2.3 and (behind > 0.75 or is_stuck)
    if bot.has_kicked then world.press("kick") end
    if gap > 9 and math.random() < 0.05 then world.press("dash") end
  end
  local x, y = target[1] - me.at[1] - 0.15 * me.velocity[1], target[2] - me.at[2] - 0.15 * me.velocity[2]
  local size = 0.9 * bot.force / math.max(math.sqrt(x * x + y * y), 1)
  world.push({x * size, y * size})
end
