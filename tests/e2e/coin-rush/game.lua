-- The rules. Lua's variables do not outlast a restart, so a player's coins are in their mover's data.
local TO_WIN = 10

local function show_scores()
  local rows = {}
  for _, player in ipairs(room.players{role = "player"}.players) do
    local runner = room.mover(player.mover)
    if runner then rows[#rows + 1] = {player.name, runner.data or 0} end
  end
  room.state{key = "coins", value = rows}
end

on_leave, on_rename = show_scores, show_scores

function on_start(event)
  if event.reason == "reset" then room.state{key = "winner"} end
  show_scores()
end

function on_join(player)
  -- A profile outlives the match. With `to`, only that player gets the value.
  local collected = room.profile(player.player).collected or 0
  room.state{key = "collected", value = collected, to = player.player}
  show_scores()
end

local function collect(runner, coin)
  room.remove{mover = coin.id}
  room.spawn{kind = "coin"}
  local coins = (runner.data or 0) + 1
  room.set{mover = runner.id, data = coins}
  show_scores()

  local collected = (room.profile(runner.owner).collected or 0) + 1
  room.profile{player = runner.owner, key = "collected", value = collected}
  room.state{key = "collected", value = collected, to = runner.owner}

  if coins < TO_WIN then return end
  room.state{key = "winner", value = runner.label}
  room.tally{board = "wins", player = runner.owner, add = 1}
  room.timer{name = "next round", delay = 4}
end

function on_contact(contact)
  local coin, runner = room.mover(contact.mover), room.mover(contact.other)
  if runner and runner.kind == "coin" then coin, runner = runner, coin end
  if runner and runner.owner and coin.kind == "coin" and not room.value("winner") then
    collect(runner, coin)
  end
end

function on_timer()
  room.reset()
end
