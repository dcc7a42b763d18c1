-- Drives the cart to and fro, and turns it round at the ends of its lane.
local WEST, EAST = 53, 60 -- m
local WHEEL_SPEED = 3 -- rad/s
local AXLES = {"west axle", "east axle"}

-- `heading` is 1 for east and -1 for west. A wheel that rolls east turns clockwise.
local function drive(heading, status)
  room.state{key = "_heading", value = heading}
  room.state{key = "cart", value = status}
  for _, axle in ipairs(AXLES) do
    room.set{link = axle, motor = status == "driving" and -heading * WHEEL_SPEED or 0}
  end
end

function on_start(event)
  if event.reason ~= "recover" then room.timer{name = "steer", every = 0.2} end
  if event.reason == "open" or event.reason == "reset" then
    drive(1, "driving")
    room.state{key = "bridge", value = "whole"}
  end
end

function on_timer()
  local cart, heading = room.mover("cart"), room.value("_heading")
  if cart and (heading == 1 and cart.at[1] > EAST or heading == -1 and cart.at[1] < WEST) then
    drive(-heading, room.value("cart"))
  end
end

function on_break()
  if room.value("bridge") == "broken" then return end
  room.state{key = "bridge", value = "broken"}
  room.tell{data = "The bridge has given way. Reset the yard to mend it."}
end

function on_message(message)
  if not message.seat then return end
  if message.data == "stop or go" then
    drive(room.value("_heading"), room.value("cart") == "driving" and "parked" or "driving")
  elseif message.data == "reset" then
    room.reset{}
  end
end
