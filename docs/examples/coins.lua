local TO_WIN = 5

local function publish()
  local rows = {}
  for _, player in ipairs(room.players{role = "player"}.players) do
    local body = room.mover(player.mover)
    if body then rows[#rows + 1] = {player.name, body.data or 0} end
  end
  room.state{key = "coins", value = rows}
end

on_start, on_join, on_leave, on_rename = publish, publish, publish, publish

function on_contact(contact)
  local coin, taker = room.mover(contact.mover), room.mover(contact.other)
  if taker and taker.kind == "coin" then coin, taker = taker, coin end
  if not taker or coin.kind ~= "coin" or not taker.owner then return end

  local coins = (taker.data or 0) + 1
  room.remove{mover = coin.id}
  room.spawn{kind = "coin", count = 1}
  room.set{mover = taker.id, data = coins}
  publish()
  if coins == TO_WIN then
    room.tell{data = taker.label .. " wins!"}
    room.timer{name = "again", delay = 3}
  end
end

function on_timer()
  room.reset()
end

function on_message(message)
  if message.data == "brake" and message.mover then
    room.set{mover = message.mover, velocity = {0, 0}}
  end
end
