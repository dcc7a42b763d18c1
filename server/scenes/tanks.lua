local ARMOUR, TO_WIN = 3, 10
local RANGE, PUNCH = 45, 350 -- m, N·s
local STARTS = {{4, 4}, {60, 36}, {4, 36}, {60, 4}, {32, 3}, {32, 37}}

local came_back = {} -- the tick at which each tank last did

local function distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2)
end

local function tanks()
  local found = {}
  for _, player in ipairs(room.players{role = "player"}.players) do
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
    for _, other in ipairs(tanks()) do nearest = math.min(nearest, distance(start, other.at)) end
    if nearest > most then best, most = start, nearest end
  end
  room.set{mover = tank.id, at = best, angle = math.atan(20 - best[2], 32 - best[1]), velocity = {0, 0},
           sensor = false, fixed = false, layer = "default", color = false}
  refit(tank, ARMOUR, tank.data and tank.data.kills or 0)
end

local function wound(tank, shooter)
  refit(tank, tank.data.armour - 1, tank.data.kills)
  if tank.data.armour > 1 then return end
  room.set{mover = tank.id, velocity = {0, 0}, omega = 0, sensor = true, fixed = true, layer = "wreck",
           color = "#4a4f5c"}
  room.timer{name = "respawn " .. tank.id, delay = 2.5, data = tank.id}
  local kills = shooter.data.kills + 1
  refit(shooter, shooter.data.armour, kills)
  room.tell{data = shooter.label .. (kills < TO_WIN and " knocks out " .. tank.label or " wins") .. "!"}
  if kills < TO_WIN then return end
  for _, each in ipairs(tanks()) do refit(each, each.data.armour, 0) end
end

function on_start()
  for _, tank in ipairs(tanks()) do
    if not tank.data then respawn(tank) end
  end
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
  if not room.mover(timer.data) then return end
  respawn(room.mover(timer.data))
  came_back[timer.data] = timer.tick
end

function on_input(input)
  local tank = input.moved[1] and room.mover(input.mover)
  if not tank or tank.fixed then return end
  local from = tank.at
  local angle = input.aim and math.atan(input.aim[2] - from[2], input.aim[1] - from[1]) or tank.angle
  local x, y = math.cos(angle), math.sin(angle)
  local far = {from[1] + RANGE * x, from[2] + RANGE * y}
  local hit = room.query{ray = {from, far}, tick = input.seen, ignore = tank.id, hits = {"default"}}.hit
  local length = math.max(distance(from, hit and hit.at or far), 0.2)
  room.spawn{kind = "tracer", layer = "tracer", shape = {capsule = {length, 0.07}}, angle = angle,
             at = {from[1] + x * length / 2, from[2] + y * length / 2}, color = "yellow"}
  local target = hit and hit.mover and room.mover(hit.mover)
  -- The shooter may have been looking at its wreck.
  if not target or target.fixed or input.seen < (came_back[target.id] or 0) then return end
  room.impulse{mover = target.id, impulse = {PUNCH * x, PUNCH * y}}
  if target.owner then wound(target, tank) end
end
