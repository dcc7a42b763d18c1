local ARMOUR, TO_WIN = 3, 10
local RANGE, PUNCH = 45, 350 -- m, N·s
local STARTS = {{4, 4}, {60, 36}, {4, 36}, {60, 4}, {32, 3}, {32, 37}}

local came_back = {} -- the tick at which each tank last did

local function players()
  return room.players{role = "player"}.players
end

local function player_of(tank)
  return room.player(tank.owner)
end

local function tanks()
  local found = {}
  for _, player in ipairs(players()) do
    found[#found + 1] = player.mover and room.mover(player.mover)
  end
  return found
end

-- A tank's armour and kills are in its data, and so go when it does.
local function refit(tank, armour, kills)
  room.set{mover = tank.id, data = {armour = armour, kills = kills}}
  local rows = {}
  for i, each in ipairs(tanks()) do
    local data = each.data or {armour = ARMOUR, kills = 0}
    rows[i] = {each.label, data.kills, string.rep("#", data.armour) .. string.rep("-", ARMOUR - data.armour)}
  end
  table.sort(rows, function(a, b) return a[2] > b[2] end)
  room.state{key = "kills", value = rows}
end

-- At the start that is furthest from every other tank.
local function respawn(tank)
  local best, most = nil, -1
  for _, start in ipairs(STARTS) do
    local nearest = math.huge
    for _, other in ipairs(tanks()) do nearest = math.min(nearest, vec.distance(start, other.at)) end
    if nearest > most then best, most = start, nearest end
  end
  room.set{mover = tank.id, at = best, angle = math.atan(20 - best[2], 32 - best[1]), velocity = {0, 0},
           sensor = false, fixed = false, layer = "default", color = player_of(tank).team or false}
  refit(tank, ARMOUR, tank.data and tank.data.kills or 0)
end

local function are_allies(a, b)
  local team = player_of(a).team
  return a.id == b.id or team and team == player_of(b).team
end

-- The round ends, and its winner's whole team gets the win.
local function win(winner)
  room.timer{name = "next level", delay = 4}
  room.state{key = "_over", value = true}
  local counted = {} -- a user may have two seats
  for _, tank in ipairs(tanks()) do
    local user = player_of(tank).user
    if user and not counted[user] and are_allies(tank, winner) then
      counted[user] = true
      room.tally{board = "tanks", player = tank.owner, add = 1}
    end
  end
end

local function wound(tank, shooter)
  if are_allies(tank, shooter) or room.value("_over") then return end
  refit(tank, tank.data.armour - 1, tank.data.kills)
  if tank.data.armour > 1 then return end
  room.set{mover = tank.id, velocity = {0, 0}, omega = 0, sensor = true, fixed = true, layer = "wreck",
           color = "#4a4f5c"}
  room.timer{name = "respawn " .. tank.id, delay = 2.5, data = tank.id}
  local kills = shooter.data.kills + 1
  refit(shooter, shooter.data.armour, kills)
  room.tell{data = shooter.label .. (kills < TO_WIN and " knocks out " .. tank.label or " wins") .. "!"}
  if player_of(shooter).user then
    local ever = (room.profile(shooter.owner).kills or 0) + 1
    room.profile{player = shooter.owner, key = "kills", value = ever}
    room.state{key = "kills ever", value = ever, to = shooter.owner}
  end
  if kills == TO_WIN then win(shooter) end
end

function on_start(event)
  if event.reason == "reset" then room.state{key = "_over"} end
  for _, tank in ipairs(tanks()) do
    if not tank.data then respawn(tank) end
  end
end

function on_admit(join)
  if room.params.mode ~= "teams" or join.role ~= "player" then return end
  local reds = 0
  for _, player in ipairs(players()) do reds = reds + (player.team == "red" and 1 or 0) end
  return true, {team = 2 * reds <= #players() and "red" or "blue"}
end

function on_join(player)
  if player.mover then respawn(room.mover(player.mover)) end
end

function on_leave()
  local any = tanks()[1]
  for id in pairs(came_back) do
    if not room.mover(id) then came_back[id] = nil end
  end
  if any then refit(any, any.data.armour, any.data.kills) else room.state{key = "kills"} end
end

on_rename = on_leave

function on_timer(timer)
  -- By itself, dunes has no other level to go to.
  if timer.name == "next level" then
    return pcall(room.reset, {scene = room.level() == "tanks" and "dunes" or "tanks"}) or room.reset()
  end
  if not room.mover(timer.data) then return end
  respawn(room.mover(timer.data))
  came_back[timer.data] = timer.tick
end

function on_contact(contact)
  local mine, tank = room.mover(contact.mover), room.mover(contact.other)
  if tank and tank.kind == "mine" then mine, tank = tank, mine end
  if not tank or mine.kind ~= "mine" or not tank.owner or tank.fixed then return end
  local layer = room.mover(mine.data)
  if layer and are_allies(tank, layer) then return end
  room.remove{mover = mine.id}
  if layer then wound(tank, layer) end
end

local function fire(tank, input)
  local from = tank.at
  local angle = input.aim and math.atan(input.aim[2] - from[2], input.aim[1] - from[1]) or tank.angle
  local x, y = math.cos(angle), math.sin(angle)
  local far = {from[1] + RANGE * x, from[2] + RANGE * y}
  local hit = room.query{ray = {from, far}, tick = input.seen, ignore = tank.id, hits = {"default"}}.hit
  local length = math.max(vec.distance(from, hit and hit.at or far), 0.2)
  room.spawn{kind = "tracer", layer = "tracer", shape = {capsule = {length, 0.07}}, angle = angle,
             at = {from[1] + x * length / 2, from[2] + y * length / 2}, color = "yellow"}
  local target = hit and hit.mover and room.mover(hit.mover)
  -- The shooter may have been looking at its wreck.
  if not target or target.fixed or input.seen < (came_back[target.id] or 0) then return end
  room.impulse{mover = target.id, impulse = {PUNCH * x, PUNCH * y}}
  if target.owner then wound(target, tank) end
end

function on_input(input)
  for _, move in ipairs(input.moved) do
    local tank = room.mover(input.mover)
    if tank.fixed then return end
    if move == "fire" then fire(tank, input) end
    if move == "mine" then
      room.spawn{kind = "mine", at = tank.at, data = tank.id, visible_to = {input.player, input.team}}
    end
  end
end
