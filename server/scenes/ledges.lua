local TO_WIN = 12
local GIVE_UP_AFTER = 30 -- s
local LIFT = {{speed = 0, lasts = 2}, {speed = 6.375, lasts = 4}, {speed = 0, lasts = 1.5},
              {speed = -6.375, lasts = 4}}

-- Where the star may be, and by what way. Bots read the way from its data.
local SPOTS = {
  {at = {25, 6.8}, way = "ledges"}, {at = {12, 9.6}, way = "ledges"}, {at = {28, 12.4}, way = "ledges"},
  {at = {14, 27.2}, way = "lift"}, {at = {11, 15.2}, way = "ledges"}, {at = {30, 18}, way = "ledges"},
  {at = {35, 1.2}, way = "ledges"},
}
local VAULT = {at = {58.5, 7.2}, way = "see-saw"}

local function walkers()
  local found = {}
  for _, player in ipairs(room.players{role = "player"}.players) do
    found[#found + 1] = player.mover and room.mover(player.mover)
  end
  return found
end

-- A walker's stars are in its data, and so go when it does.
local function publish()
  local rows = {}
  for i, walker in ipairs(walkers()) do rows[i] = {walker.label, walker.data or 0} end
  table.sort(rows, function(a, b) return a[2] > b[2] end)
  room.state{key = "stars", value = rows}
end

on_join, on_leave, on_rename = publish, publish, publish

local function move_star()
  local turn = (room.value("_turn") or 0) + 1
  local spot = turn % 4 == 0 and #walkers() > 1 and VAULT or SPOTS[turn * 3 % #SPOTS + 1]
  room.state{key = "_turn", value = turn}
  room.set{mover = "star", at = spot.at, data = {way = spot.way}, color = spot == VAULT and "yellow" or "white"}
  room.timer{name = "star", delay = GIVE_UP_AFTER}
  if spot == VAULT then room.tell{data = "A gold star! One holds the see-saw down, and both score."} end
end

local function award(walker, stars)
  local total = (walker.data or 0) + stars
  room.set{mover = walker.id, data = total}
  if total < TO_WIN then return end
  room.tell{data = walker.label .. " wins!"}
  for _, each in ipairs(walkers()) do room.set{mover = each.id, data = 0} end
end

function on_start(event)
  if event.reason ~= "open" and event.reason ~= "reset" then return end
  room.timer{name = "lift", delay = LIFT[1].lasts, data = 2}
  move_star()
  publish()
end

function on_timer(timer)
  if timer.name == "star" then return move_star() end
  room.set{mover = "lift", velocity = {0, LIFT[timer.data].speed}}
  room.timer{name = "lift", delay = LIFT[timer.data].lasts, data = timer.data % #LIFT + 1}
end

function on_contact(event)
  local star = room.mover("star")
  if not event.other or (event.mover ~= star.id and event.other ~= star.id) then return end
  local walker = room.mover(event.mover == star.id and event.other or event.mover)
  -- Of two who reach it in one tick, the second finds it gone.
  if not walker.owner or math.abs(walker.at[1] - star.at[1]) + math.abs(walker.at[2] - star.at[2]) > 3 then return end
  local is_gold = star.data.way == "see-saw"
  for _, helper in ipairs(is_gold and room.query{box = {36, 0, 48, 9}}.movers or {}) do
    if room.mover(helper).owner then award(room.mover(helper), 3) end
  end
  award(room.mover(walker.id), is_gold and 3 or 1)
  move_star()
  publish()
end
