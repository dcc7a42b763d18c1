-- What a file of tests can call. It returns whether they all passed.
local core, is_players_op, is_event, path, restart_every = ...

local folder = path:match("^(.*/)") or ""
local tests, open_games = {}, {}

local function raise(message)
  error(message, 0)
end

local function expect(what, value, kind)
  if type(value) ~= kind then raise(("%s takes a %s, not a %s"):format(what, kind, type(value))) end
  return value
end

local function check(what, value, problem)
  if problem then raise(what .. ": " .. problem) end
  return value
end

-- An error is placed at the test's own line, however deep in here it arose.
local function place(problem)
  local message = core.show(problem):gsub("^jostle test:%d+: ", "")
  if message:sub(1, #path + 1) == path .. ":" then return message end
  for level = 2, math.huge do
    local frame = debug.getinfo(level, "Sl")
    if not frame then return message end
    if frame.source:sub(1, 1) == "@" then
      local start = frame.short_src .. ":" .. frame.currentline .. ": "
      if message:sub(1, #start) == start then message = message:sub(#start + 1) end
      return ("%s:%d: %s"):format(frame.source:sub(2), frame.currentline, message)
    end
  end
end

-- Games

local function add_readers(game, handle)
  local function read(what, which) return core.read(handle, what, which) end
  function game.mover(which) return read("mover", which) end
  function game.player(which) return read("player", which) end
  function game.input(which) return read("input", which) end
  function game.timers() return read("timers") end
  function game.level() return read("status").level end
  function game.time() return read("status").tick / read("status").rate end
  function game.movers(filter) return check("movers", core.movers(handle, expect("movers", filter or {}, "table"))) end
  function game.value(key, whose)
    local state = read("state", whose or "rules")
    if key == nil then return state end
    return state[key]
  end
  local set_profile = game.profile
  function game.profile(which)
    if type(which) == "table" then return set_profile(which) end
    return read("profile", which)
  end

  local unread = {}
  function game.events(kind)
    if not is_event[kind] then raise("events: there is no kind " .. core.show(kind)) end
    local found, rest = {}, {}
    for _, list in ipairs{unread, check("events", read("events"))} do
      for _, event in ipairs(list) do table.insert(event.event == kind and found or rest, event) end
    end
    unread = rest
    return found
  end
end

local function add_clock(game, handle)
  local function ticks_in(seconds) return math.floor(seconds * core.read(handle, "status").rate + 0.5) end
  function game.step(ticks)
    ticks = expect("step", ticks or 1, "number")
    if ticks < 0 or ticks % 1 ~= 0 then raise("step: time passes in whole ticks, and forwards") end
    for _ = 1, ticks do check("step", core.tick(handle)) end
  end
  function game.run(seconds) game.step(ticks_in(expect("run", seconds, "number"))) end
  function game.run_until(condition, seconds)
    expect("run_until", condition, "function")
    for _ = 1, ticks_in(seconds or 60) do
      if condition() then return end
      game.step()
    end
    if not condition() then raise(("run_until: it did not happen in %g s"):format(seconds or 60)) end
  end
  function game.restart() check("restart", core.restart(handle)) end
end

local function make_player(game, handle, id)
  local player = {id = id}
  local function execute(op, fields) return check(op, core.execute(handle, id, op, fields)) end
  for _, op in ipairs{"push", "pull", "blow", "input", "get", "query", "leave"} do
    player[op] = function(fields) return execute(op, fields) end
  end
  function player.say(data) execute("say", {data = data}) end
  function player.chat(text) execute("chat", {text = text}) end
  function player.rename(name) execute("rename", {name = name}) end
  function player.press(action, aim)
    execute("input", {buttons = {action}, aim = aim})
    execute("input", {buttons = {}, aim = aim})
  end
  function player.disconnect() check("disconnect", core.set_connected(handle, id, false)) end
  function player.reconnect() check("reconnect", core.set_connected(handle, id, true)) end
  function player.mover() return game.mover((game.player(id) or {}).mover) end
  function player.value(key) return game.value(key, id) end
  return player
end

local function open(scene, options)
  local source = scene:find("^[^/].*%.") and folder .. scene or scene
  local handle = check("open", core.open(source, options, restart_every))
  open_games[#open_games + 1] = handle
  local game = {params = options and options.params or {}}
  for op, is_players in pairs(is_players_op) do
    if not is_players then
      game[op] = function(fields) return check(op, core.execute(handle, 0, op, fields)) end
    end
  end
  function game.join(fields)
    local join = {}
    for key, value in pairs(expect("join", fields or {}, "table")) do
      join[key == "user" and "identity" or key] = value
    end
    return make_player(game, handle, check("join", core.execute(handle, 0, "join", join)).player)
  end
  add_readers(game, handle)
  add_clock(game, handle)
  return game
end

-- Assertions

local function is_alike(got, wanted, tolerance)
  if type(got) == "number" and type(wanted) == "number" then
    return got == wanted or math.abs(got - wanted) <= tolerance
  end
  if type(got) ~= "table" or type(wanted) ~= "table" then return got == wanted end
  for key, value in pairs(got) do
    if not is_alike(value, wanted[key], tolerance) then return false end
  end
  for key in pairs(wanted) do
    if got[key] == nil then return false end
  end
  return true
end

local function quoted(value)
  return core.show{value}:sub(2, -2):gsub("^$", "nil")
end

local function assert_near(got, wanted, tolerance)
  if is_alike(got, wanted, tolerance or 0.01) then return end
  raise(("got %s, and wanted %s"):format(quoted(got), (quoted(wanted))))
end

local function assert_fails(action, words)
  local has_run, problem = pcall(expect("assert_fails", action, "function"))
  if has_run then raise("it did not fail") end
  local message = tostring(problem)
  if not message:find(words or "", 1, true) then raise(("it failed with: %s"):format(message)) end
end

-- Running

local write = print
_G.open, _G.assert_near, _G.assert_fails = open, assert_near, assert_fails
function _G.assert_equal(got, wanted) assert_near(got, wanted, 0) end
function _G.print(...) write("      " .. core.show(...)) end
function _G.test(name, body) tests[#tests + 1] = {name = name, body = body} end
package.path = folder .. "?.lua;" .. package.path

local function passes(name, body)
  local has_passed, problem = xpcall(body, place)
  if not has_passed then write(("FAIL  %s\n      %s"):format(core.show(name), core.show(problem))) end
  return has_passed
end

if not passes(path, function() assert(loadfile(path, "t"))() end) then return false end
if #tests == 0 then
  write(core.show(path) .. ": it has no tests; add one with test(name, function)")
  return false
end
local shared, failed = #open_games, 0
for _, each in ipairs(tests) do
  if passes(each.name, each.body) then write("ok    " .. core.show(each.name)) else failed = failed + 1 end
  while #open_games > shared do core.close(table.remove(open_games)) end
end
write(("%s: %d passed, %d failed"):format(core.show(path), #tests - failed, failed))
return failed == 0
