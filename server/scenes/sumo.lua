local X, Y, RADIUS = 28, 18, 15
local SHRINKING = 0.35 -- m/s
local DASH, COOLDOWN = 1900, 2 -- N·s, s
local CREDIT_LASTS = 3 -- s

local function wrestlers()
  local found = {}
  for _, player in ipairs(room.players{role = "player"}.players) do
    if player.mover then
      player.body = room.mover(player.mover)
      found[#found + 1] = player
    end
  end
  return found
end

-- A wrestler's points, cooldown and last touch are in its mover's data, and so go when it does.
local function note(id, key, value)
  local data = room.mover(id).data or {}
  data[key] = value
  room.set{mover = id, data = data}
end

local function noted(body, key)
  return body.data and body.data[key] or 0
end

local function publish()
  local rows = {}
  for _, player in ipairs(wrestlers()) do
    rows[#rows + 1] = {player.name, noted(player.body, "points")}
  end
  table.sort(rows, function(a, b) return a[2] > b[2] end)
  room.state{key = "points", value = rows}
end

local function award(body, points)
  note(body.id, "points", noted(body, "points") + points)
  publish()
end

local function new_round()
  local all = wrestlers()
  local round = (room.value("round") or 0) + (#all > 1 and 1 or 0)
  room.set{zone = "ring", circle = {X, Y, RADIUS}}
  for i, player in ipairs(all) do
    local angle = 2 * math.pi * i / #all + round
    room.set{mover = player.mover, at = {X + 9 * math.cos(angle), Y + 9 * math.sin(angle)},
             velocity = {0, 0}, fixed = false, sensor = false}
    if noted(player.body, "touch") ~= 0 then note(player.mover, "touch", nil) end
  end
  room.state{key = "round", value = round}
  room.state{key = "phase", value = #all > 1 and "fight" or "practice, until a rival joins"}
  room.timer{name = "shrink", every = #all > 1 and 0.5 or nil}
end

local function end_round_if_decided()
  local standing = {}
  for _, player in ipairs(wrestlers()) do
    if not player.body.fixed then standing[#standing + 1] = player end
  end
  local is_fight = room.value("phase") == "fight"
  if #standing > (is_fight and 1 or 0) then return end
  if is_fight then
    room.state{key = "phase", value = standing[1] and standing[1].name .. " wins the round" or "a draw"}
    if standing[1] then award(standing[1].body, 2) end
  end
  room.timer{name = "shrink"}
  room.timer{name = "round", delay = 2}
end

local function bench(id)
  room.set{mover = id, velocity = {0, 0}, fixed = true, sensor = true}
end

local function name_of(body)
  return body.label or "someone"
end

local function put_out(body)
  if body.fixed or not body.owner then return end
  bench(body.id)
  local touch = body.data and body.data.touch
  local rival = touch and room.time() - touch.time < CREDIT_LASTS and room.mover(touch.by)
  rival = rival and rival.owner and rival
  room.tell{data = rival and name_of(rival) .. " pushed " .. name_of(body) .. " out"
                   or name_of(body) .. " stepped out"}
  if rival and room.value("phase") == "fight" then award(rival, 1) end
  -- Another may go out in this same tick.
  room.timer{name = "judge", delay = 0}
end

function on_start(event)
  if event.reason == "open" or event.reason == "reset" then
    room.state{key = "round", value = 0}
    new_round()
    publish()
  end
end

function on_join(player)
  if not player.mover then return end
  publish()
  if room.value("phase") ~= "fight" or room.geometry().zones[1].circle[3] > RADIUS - 1 then
    room.timer{name = "round", delay = room.value("phase") == "fight" and 0.5 or 0}
  else
    bench(player.mover)
    room.tell{player = player.player, data = "You are in from the next round."}
  end
end

on_rename = publish

function on_leave(player)
  if not player.seat then return end
  publish()
  end_round_if_decided()
end

function on_contact(contact)
  if not contact.other or contact.impulse == 0 then return end
  for id, by in pairs{[contact.mover] = contact.other, [contact.other] = contact.mover} do
    if room.mover(id).owner then note(id, "touch", {by = by, time = room.time()}) end
  end
end

function on_exit(event)
  put_out(room.mover(event.mover))
end

function on_timer(timer)
  if timer.name == "round" then return new_round() end
  if timer.name == "judge" then return end_round_if_decided() end
  local radius = math.max(room.geometry().zones[1].circle[3] - SHRINKING / 2, 1)
  room.set{zone = "ring", circle = {X, Y, radius}}
  for _, player in ipairs(wrestlers()) do
    if vec.distance(player.body.at, {X, Y}) > radius then put_out(room.mover(player.mover)) end
  end
end

-- A dash goes the way that the wrestler is pushing, or else moving.
function on_message(message)
  local me = message.data == "dash" and message.mover and room.get{mover = message.mover}.movers[1]
  if not me or room.time() < noted(me, "ready") then return end
  local way = me.pushes[1] and me.pushes[1].force or me.velocity
  if vec.length(way) < 0.01 then return end
  room.impulse{mover = me.id, impulse = vec.scale(vec.unit(way), DASH)}
  note(me.id, "ready", room.time() + COOLDOWN)
end
