-- The floor holds against one push, but not against one player who pushes with both the keys and
-- their disc, or who rams it again and again. So for a player alone, the rules hold it too.
local REACH = 3 -- m beyond its rim, within which a mover may be about to touch it
local MEMORY = 2 -- s for which someone who has let go still counts
local TOP_SPEED = 8 -- m/s

local efforts = {} -- by player, or by the name of a client that has not joined: when it last pushed

-- Notes who pushes the boulder or anything beside it. Returns whether a player is that near.
local function watch(boulder)
  local x, y, reach = boulder.at[1], boulder.at[2], boulder.radius + REACH
  local is_near, has_player = {}, false
  for _, id in ipairs(room.query{circle = {x, y, reach}}.movers) do
    is_near[id] = true
    has_player = has_player or room.mover(id).owner ~= nil
  end
  for _, push in ipairs(room.pushes{box = {x - reach, y - reach, x + reach, y + reach}}.pushes) do
    if is_near[push.mover] then efforts[push.player or push.by] = room.time() end
  end
  return has_player
end

function on_timer()
  local boulder = room.mover("boulder")
  if not boulder then return end
  local has_player, pushers = watch(boulder), 0
  for who, time in pairs(efforts) do
    if room.time() - time > MEMORY then
      efforts[who] = nil
    else
      pushers = pushers + 1
      has_player = has_player or math.type(who) == "integer"
    end
  end
  local is_held = has_player and pushers < 2
  if is_held ~= (boulder.max_speed == 0) then
    room.set{mover = "boulder", max_speed = is_held and 0 or TOP_SPEED}
  end
end

function on_start(event)
  room.timer{name = "watch", every = 0.1}
  if event.reason == "open" or event.reason == "reset" then
    room.state{key = "door", value = "shut"}
  end
end

function on_enter(event)
  if event.zone == "stand" and room.mover(event.mover).name == "boulder" and room.value("door") == "shut" then
    room.remove{wall = "door"}
    room.state{key = "door", value = "open"}
    room.tell{data = "The boulder is on the stand, and the door opens. The gold is yours."}
  end
end
