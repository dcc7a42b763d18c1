-- The floor holds against one push, but not against one player who uses both the keys and the
-- mouse, or who levers the sofa round by an end. So the rules fix it until two are at work on it.
local TIME_LIMIT = 120 -- s
local INTERVAL = 5 -- s between rounds
local REACH = 0.5 -- m from the sofa, within which a player's mover counts as at work on it
local MEMORY = 1 -- s for which someone who has let go still counts

local efforts = {} -- by player, or by the name of a client that has not joined: when it last pushed

local function is_beside(sofa, id)
  local mover = room.mover(id)
  if not mover or not mover.owner then return false end
  local around = {mover.at[1], mover.at[2], mover.radius + REACH}
  for _, near in ipairs(room.query{circle = around, touching = true}.movers) do
    if near == sofa.id then return true end
  end
  return false
end

local function count_carriers(sofa)
  local x, y, reach = sofa.at[1], sofa.at[2], sofa.radius + 2
  for _, push in ipairs(room.pushes{box = {x - reach, y - reach, x + reach, y + reach}}.pushes) do
    if push.mover == sofa.id or push.mover and is_beside(sofa, push.mover) then
      efforts[push.player or push.by] = room.time()
    end
  end
  local count = 0
  for who, time in pairs(efforts) do
    if room.time() - time > MEMORY then efforts[who] = nil else count = count + 1 end
  end
  return count
end

local function put_down()
  room.set{mover = "sofa", fixed = true, velocity = {0, 0}, omega = 0}
end

local function show(key, value)
  if room.value(key) ~= value then room.state{key = key, value = value} end
end

local function finish(status, news)
  room.timer{name = "watch"}
  room.timer{name = "new round", delay = INTERVAL}
  room.state{key = "_started"}
  put_down()
  show("sofa", status)
  room.tell{data = news}
end

local function watch()
  local sofa = room.mover("sofa")
  if not sofa then return end
  local is_carried = count_carriers(sofa) >= 2
  if is_carried and sofa.fixed then
    room.set{mover = "sofa", fixed = false}
  elseif not is_carried and not sofa.fixed then
    put_down()
  end
  show("sofa", is_carried and "carried" or "needs two")

  -- The clock starts when the sofa is first lifted.
  local started = room.value("_started")
  if started then
    local left = TIME_LIMIT - (room.time() - started)
    show("time left", math.max(0, math.ceil(left)))
    if left <= 0 then finish("too late", "Time is up. The sofa goes back to the start.") end
  elseif is_carried then
    room.state{key = "_started", value = room.time()}
  end
end

function on_start(event)
  if event.reason ~= "open" and event.reason ~= "reset" then return end
  efforts = {}
  put_down()
  room.state{key = "_started"}
  show("sofa", "needs two")
  show("time left", TIME_LIMIT)
  room.timer{name = "watch", every = 0.1}
end

function on_timer(timer)
  if timer.name == "watch" then watch() elseif timer.name == "new round" then room.reset{} end
end

function on_enter(event)
  local started = room.value("_started")
  if not started or event.zone ~= "rug" or room.mover(event.mover).name ~= "sofa" then return end
  local time, best = math.floor((room.time() - started) * 10 + 0.5) / 10, room.value("best time")
  local is_record = not best or time < best
  if is_record then show("best time", time) end
  finish("delivered", ("Delivered in %.1f s%s"):format(time, is_record and ": the best time yet!" or "."))
end
