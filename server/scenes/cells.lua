local SIZE = 360
local SMALLEST, LARGEST = 10, 1000 -- kg
local EATS_WHEN = 1.25 -- times as heavy
local WASTING = 0.99 -- what a large cell keeps each second
local COLORS = {"yellow", "cyan", "pink", "green"}

-- By mover. It only saves asking the room, and on_start fills it again.
local cells = {}

local function anywhere()
  return {1 + (SIZE - 2) * math.random(), 1 + (SIZE - 2) * math.random()}
end

-- The area follows the mass, and a larger cell is slower.
local function weigh(cell, mass)
  cell.mass = math.max(SMALLEST, math.min(mass, LARGEST))
  local growth = cell.mass / SMALLEST
  room.set{mover = cell.id, mass = cell.mass, radius = math.sqrt(growth), max_force = 420 * growth ^ 0.85}
end

function on_join(player)
  if player.mover then
    cells[player.mover] = {id = player.mover, player = player.player, name = player.name,
                           mass = room.mover(player.mover).mass}
  end
end

function on_rename(player)
  if cells[player.mover] then cells[player.mover].name = player.name end
end

function on_leave(player)
  if player.mover then cells[player.mover] = nil end
end

function on_start(event)
  cells = {}
  local page = {next = 0}
  while page.next do
    page = room.players{after = page.next}
    for _, player in ipairs(page.players) do on_join(player) end
  end
  if event.reason ~= "recover" then room.timer{name = "second", every = 1} end
end

local function eat_pellet(cell, id)
  if room.mover(id).kind ~= "pellet" then return end
  room.remove{mover = id}
  room.spawn{kind = "pellet", at = anywhere(), color = COLORS[math.random(#COLORS)]}
  weigh(cell, cell.mass + 1)
end

local function eat_cell(cell, prey)
  weigh(cell, cell.mass + 0.8 * prey.mass)
  weigh(prey, SMALLEST)
  prey.eaten = room.time()
  room.set{mover = prey.id, at = anywhere(), velocity = {0, 0}}
  room.tell{player = prey.player, data = cell.name .. " ate you"}
  room.tell{player = cell.player, data = "You ate " .. prey.name}
end

function on_contact(contact)
  if not contact.other then return end
  local a, b = cells[contact.mover], cells[contact.other]
  if a and b then
    if a.mass < b.mass then a, b = b, a end
    if a.mass >= EATS_WHEN * b.mass and b.eaten ~= room.time() then eat_cell(a, b) end
  elseif a or b then
    eat_pellet(a or b, a and contact.other or contact.mover)
  end
end

function on_timer()
  local ranked, rows = {}, {}
  for id, cell in pairs(cells) do
    if room.mover(id) then
      if cell.mass > 10 * SMALLEST then weigh(cell, cell.mass * WASTING) end
      ranked[#ranked + 1] = cell
    else
      cells[id] = nil -- an admin removed it
    end
  end
  table.sort(ranked, function(a, b) return a.mass > b.mass or a.mass == b.mass and a.id < b.id end)
  for i = 1, math.min(#ranked, 8) do rows[i] = {ranked[i].name, math.floor(ranked[i].mass)} end
  room.state{key = "leaders", value = rows}
end
