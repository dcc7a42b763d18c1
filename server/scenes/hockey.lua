local TO_WIN = 7
local HOME = {{10, 18}, {54, 18}}
local SERVE = {{24, 18}, {40, 18}}
local COLORS = {"Red", "Blue"}
local SCORER = {red = 2, blue = 1} -- by the goal that the puck went into

-- The players by side: 1 is red, on the left.
local function sides()
  local found = {}
  for _, player in ipairs(room.players{role = "player"}.players) do
    found[player.seat + 1] = player
  end
  return found
end

local function serve(side)
  room.set{mover = "puck", at = SERVE[side], velocity = {0, 0}, sensor = false}
  for each, player in pairs(sides()) do
    if player.mover then room.set{mover = player.mover, at = HOME[each], velocity = {0, 0}} end
  end
end

local function name_the_match()
  local players = sides()
  room.state{key = "match", value = players[1] and players[2]
    and players[1].name .. " against " .. players[2].name or "practice, until a second player joins"}
end

local function new_game()
  room.timer{name = "new game"}
  room.state{key = "score", value = {0, 0}}
  name_the_match()
  serve(sides()[1] and 1 or 2)
end

function on_start(event)
  if event.reason ~= "recover" then room.timer{name = "nudge", every = 2} end
  if event.reason == "open" or event.reason == "reset" then new_game() end
end

function on_join(player)
  if player.seat then new_game() end
end

on_leave = on_join

function on_rename()
  local score = room.value("score")
  if math.max(score[1], score[2]) < TO_WIN then name_the_match() end
end

function on_enter(event)
  local puck, side = room.mover("puck"), SCORER[event.zone]
  if not puck or event.mover ~= puck.id or puck.sensor then return end
  local score, scorer = room.value("score"), sides()[side]
  local name = scorer and scorer.name or COLORS[side]
  score[side] = score[side] + 1
  room.state{key = "score", value = score}
  if score[side] < TO_WIN then
    room.tell{data = scorer and "Goal for " .. name .. "!" or "An own goal!"}
    serve(3 - side)
  else
    room.tell{data = name .. " wins, " .. score[side] .. " to " .. score[3 - side] .. "!"}
    room.state{key = "match", value = name .. " wins"}
    room.set{mover = "puck", velocity = {0, 0}, sensor = true}
    room.timer{name = "new game", delay = 5}
  end
end

function on_timer(timer)
  if timer.name == "new game" then return new_game() end
  -- A puck that dawdles where no mallet can get at it is sent back into play.
  local puck, players = room.mover("puck"), sides()
  local side, vx = puck.at[1] < 32 and 1 or 2, puck.velocity[1]
  local is_out_of_reach = not players[side] or math.abs(puck.at[1] - 32) > 27
  if next(players) and is_out_of_reach and math.abs(vx) < 3 and not puck.sensor then
    room.set{mover = "puck", velocity = {side == 1 and 14 or -14, math.random(-4, 4)}}
  end
end
