-- Times each planet's laps. T is how long the last one took, and a is the mean of its least and
-- greatest distances from the sun. A lap with a nudge in it is no ellipse, so its T²/a³ is off.
local PLANETS = {"ember", "pearl", "marble", "giant"}
local TURN = 2 * math.pi

local laps = {} -- by planet: the lap under way

local function round(number, scale)
  return math.floor(number * scale + 0.5) / scale
end

local function show(index, period, axis)
  local rows = room.value("orbits")
  rows[index + 1] = {rows[index + 1][1], round(period, 100), round(axis, 100), round(period ^ 2 / axis ^ 3, 10000)}
  room.state{key = "orbits", value = rows}
end

local function follow(index, x, y, now)
  local bearing, distance, lap = math.atan(y, x), math.sqrt(x * x + y * y), laps[index]
  if not lap then
    laps[index] = {began = now, time = now, bearing = bearing, swept = 0, least = distance, most = distance}
    return
  end
  local step = (bearing - lap.bearing + math.pi) % TURN - math.pi
  lap.swept, lap.least, lap.most = lap.swept + step, math.min(lap.least, distance), math.max(lap.most, distance)
  if math.abs(lap.swept) >= TURN then
    -- The lap ended between two ticks.
    lap.swept = math.fmod(lap.swept, TURN)
    local ended = now - (now - lap.time) * lap.swept / step
    show(index, ended - lap.began, (lap.least + lap.most) / 2)
    lap.began, lap.least, lap.most = ended, distance, distance
  end
  lap.time, lap.bearing = now, bearing
end

function on_tick()
  local sun, now = room.mover("sun"), room.time()
  for index, name in ipairs(PLANETS) do
    local planet = sun and room.mover(name)
    if planet then follow(index, planet.at[1] - sun.at[1], planet.at[2] - sun.at[2], now) end
  end
end

function on_start()
  local rows = {{"planet", "T (s)", "a (m)", "T²/a³"}}
  for index, name in ipairs(PLANETS) do
    local planet = room.mover(name)
    rows[index + 1] = {planet and planet.label or name, "-", "-", "-"}
  end
  laps = {}
  room.state{key = "orbits", value = rows}
end

function on_message(message)
  if message.seat and message.data == "reset" then room.reset{} end
end
