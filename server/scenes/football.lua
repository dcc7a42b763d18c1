local MATCH = 180 -- s
local TEAMS, NAMES = {"red", "blue"}, {"Red", "Blue"}
local SCORER = {red = 2, blue = 1} -- by the goal that the ball went into
local PLACES = {{8, 0}, {20, 0}, {14, 9}, {14, -9}, {26, 0}} -- back from the spot, and aside

local last_touch -- a name

local function players()
  return room.players{role = "player"}.players
end

local function open_circle()
  if not room.value("_closed") then return end
  room.state{key = "_closed"}
  room.set{wall = "circle", hits = {}}
  room.timer{name = "open circle"}
end

-- The other team is kept out of the circle until the ball is played, or for four seconds.
local function kick_off(team)
  room.set{mover = "ball", at = {32, 19}, velocity = {0, 0}}
  for _, player in ipairs(players()) do
    local place, back = PLACES[player.seat // 2 + 1], player.seat % 2 == 0 and -1 or 1
    if player.mover then
      room.set{mover = player.mover, at = {32 + back * place[1], 19 + place[2]}, velocity = {0, 0}}
    end
  end
  room.set{wall = "circle", hits = {TEAMS[3 - team]}}
  room.state{key = "_closed", value = true}
  room.timer{name = "open circle", delay = 4}
  room.state{key = "_playing", value = true}
end

local function set_clock(seconds)
  room.state{key = "_left", value = seconds}
  room.state{key = "clock", value = string.format("%d:%02d", seconds // 60, seconds % 60)}
end

local function new_match()
  room.timer{name = "kick off"}
  room.timer{name = "new match"}
  room.state{key = "score", value = {0, 0}}
  set_clock(MATCH)
  kick_off(1)
end

local function pause(announcement, next_step, data)
  room.state{key = "_playing", value = false}
  room.tell{data = announcement}
  room.timer{name = next_step, delay = next_step == "new match" and 6 or 2, data = data}
end

function on_start(event)
  if event.reason ~= "recover" then room.timer{name = "clock", every = 1} end
  if event.reason == "open" or event.reason == "reset" then new_match() end
end

-- A newcomer gets the team that it asks for with data = {team = "blue"}, unless that is the larger.
function on_admit(join)
  if join.role ~= "player" then return end
  local taken, sizes = {}, {0, 0}
  for _, player in ipairs(players()) do
    taken[player.seat] = true
    sizes[player.seat % 2 + 1] = sizes[player.seat % 2 + 1] + 1
  end
  local wants_blue = type(join.data) == "table" and join.data.team == "blue"
  local team = (sizes[2] < sizes[1] or sizes[2] == sizes[1] and wants_blue) and 2 or 1
  local seat = team - 1
  while taken[seat] do seat = seat + 2 end
  return true, {seat = seat, team = TEAMS[team]}
end

local function lock_if_full()
  if not room.params.side then return end
  if #players() >= 2 * room.params.side then room.lock() else room.unlock() end
end

function on_join(player)
  if not player.seat then return end
  lock_if_full()
  room.tell{player = player.player, data = "You play for " .. NAMES[player.seat % 2 + 1] .. "."}
  local record = room.profile(player.player).football
  if record then room.state{key = "won", value = record.won .. " of " .. record.played, to = player.player} end
  if #players() <= 2 then new_match() end
end

on_leave = lock_if_full

-- `winner` is a team's name, or nil for a draw.
local function keep_records(winner)
  local counted = {} -- a user may have two seats
  for _, player in ipairs(players()) do
    if player.user and not counted[player.user] then
      counted[player.user] = true
      local record = room.profile(player.player).football or {played = 0, won = 0}
      local has_won = winner and player.team == winner
      record.played, record.won = record.played + 1, record.won + (has_won and 1 or 0)
      room.profile{player = player.player, key = "football", value = record}
      room.state{key = "won", value = record.won .. " of " .. record.played, to = player.player}
      if has_won then room.tally{board = "football", player = player.player, add = 1} end
    end
  end
end

local function note_touch(id)
  local mover = room.mover(id)
  if not mover or not mover.owner then return end
  last_touch = mover.label
  local velocity = room.mover("ball").velocity
  if velocity[1] ~= 0 or velocity[2] ~= 0 then open_circle() end
end

function on_contact(event)
  local ball = room.mover("ball").id
  if event.other and (event.mover == ball or event.other == ball) then
    note_touch(event.mover == ball and event.other or event.mover)
  end
end

function on_input(input)
  if input.moved[1] ~= "kick" then return end
  if vec.distance(room.mover("ball").at, room.mover(input.mover).at) < 2.1 then note_touch(input.mover) end
end

function on_enter(event)
  if event.mover ~= room.mover("ball").id or not room.value("_playing") then return end
  local score, team = room.value("score"), SCORER[event.zone]
  score[team] = score[team] + 1
  room.state{key = "score", value = score}
  pause("Goal for " .. NAMES[team] .. (last_touch and ", off " .. last_touch or "") .. "!", "kick off", 3 - team)
end

function on_timer(timer)
  if timer.name == "new match" then return new_match() end
  if timer.name == "kick off" then return kick_off(timer.data) end
  if timer.name == "open circle" then return open_circle() end
  if not room.value("_playing") or #players() < 2 then return end
  local left, score = room.value("_left") - 1, room.value("score")
  set_clock(left)
  if left > 0 then return end
  local winner = score[1] ~= score[2] and (score[1] > score[2] and 1 or 2)
  local result = winner and NAMES[winner] .. " wins" or "a draw"
  pause("Full time: " .. result .. ", " .. score[1] .. " to " .. score[2] .. ".", "new match")
  keep_records(TEAMS[winner])
end
