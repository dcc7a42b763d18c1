function on_start(event)
  if event.reason == "open" or event.reason == "reset" then
    room.state{key = "door", value = "shut"}
  end
end

function on_enter(event)
  if event.zone == "stand" and room.mover(event.mover).name == "boulder" and room.value("door") == "shut" then
    room.remove{wall = "door"}
    room.state{key = "door", value = "open"}
    room.tell{data = "The boulder is on the stand, and the door opens. The gold is yours."}
  end
end
