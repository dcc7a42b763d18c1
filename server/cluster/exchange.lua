-- All that a daemon does in Redis. It has one call of this script under way at a time, and each is
-- atomic. docs/formats.md lists the keys.
--
-- ARGV has a head, and then requests of four fields: a verb, a name, facts as JSON, and bytes.
-- The reply has items of three: a kind, a name and a value.
local LAYOUT = 1
local LEASE, QUIET, UNSTEADY = 3000, 1000, 1500 -- ms
local CHANGES_KEPT = 4096
local MAX_PROFILE_BYTES, MAX_USER_BYTES = 16384, 1e9
local FETCH_ENTRY = 8

local call, head, reply = redis.call, cjson.decode(ARGV[1]), {}
local time = call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function key(kind, name)
  return KEYS[1] .. ":" .. kind .. (name and ":" .. name or "")
end

local function read_hash(name)
  local flat, fields = call("HGETALL", name), {}
  for i = 1, #flat, 2 do fields[flat[i]] = flat[i + 1] end
  return fields
end

local function tell(kind, name, value)
  local count = #reply
  reply[count + 1], reply[count + 2], reply[count + 3] = kind, name, value
end

local DIRECTORY, CHANGES, LEASES, META = key "directory", key "changes", key "leases", key "meta"
local meta, me = read_hash(META), head.node
local own = read_hash(key("node", me))
local version, user_bytes = tonumber(meta.version or 0), tonumber(meta.user_bytes or 0)

-- The directory, of which every daemon keeps a copy

local function announce(name, value)
  call("RPUSH", CHANGES, name, value)
  version = version + 1
end

local function publish(name, value)
  if value == "" then call("HDEL", DIRECTORY, name) else call("HSET", DIRECTORY, name, value) end
  announce(name, value)
end

local function tell_changes(is_greeting)
  local count, flat = version - head.version, {}
  if is_greeting or count < 0 or 2 * count > call("LLEN", CHANGES) then
    tell("reset", "", "")
    flat = call("HGETALL", DIRECTORY)
  elseif count > 0 then
    flat = call("LRANGE", CHANGES, -2 * count, -1)
  end
  for i = 1, #flat, 2 do tell("entry", flat[i], flat[i + 1]) end
end

-- Leases. A daemon's number fences its writes: once that is gone from here, none is taken.

local function is_alive(node)
  return node and call("ZSCORE", LEASES, node)
end

local function remove_node(node)
  call("ZREM", LEASES, node)
  call("DEL", key("node", node))
  publish("node " .. node, "")
end

local function register()
  me = tostring(call("HINCRBY", META, "last_node", 1))
  call("HSET", key("node", me), "id", head.id, "settled", head.settled)
end

-- While Redis was away, no daemon could renew its lease. So that time counts against none.
local function expire_others()
  if not meta.steady or math.abs(now - meta.heard) > UNSTEADY then
    meta.steady = now
    call("HSET", META, "steady", now)
  end
  local quiet = call("ZRANGEBYSCORE", LEASES, "-inf", now - QUIET, "WITHSCORES")
  for i = 1, #quiet, 2 do
    if now - math.max(tonumber(quiet[i + 1]), tonumber(meta.steady)) > LEASE then
      remove_node(quiet[i])
    else
      tell("quiet", quiet[i], "")
    end
  end
end

-- Rooms

local verbs, owners = {}, {}

local function owner_of(name)
  if owners[name] == nil then owners[name] = call("HGET", DIRECTORY, "owner " .. name) end
  return owners[name]
end

local function set_owner(name, node)
  if owner_of(name) == node then return end
  owners[name] = node
  publish("owner " .. name, node or "")
end

-- A farewell is sent until it is confirmed, and by then the room may be another's.
local function is_new_farewell(name, facts)
  if facts.serial <= tonumber(own.farewell or 0) then return false end
  call("HSET", key("node", me), "farewell", facts.serial)
  return owner_of(name) == me or not is_alive(owner_of(name))
end

function verbs.set(name, _, value)
  publish(name, value)
end

function verbs.list(name, _, listing)
  set_owner(name, me)
  publish("room " .. name, listing)
end

function verbs.replace(name, _, bytes)
  set_owner(name, me)
  call("SET", key("room", name), bytes)
end

function verbs.append(name, _, bytes)
  if call("APPEND", key("room", name), bytes) > #bytes then return end
  call("DEL", key("room", name))
  tell("gap", name, "")
end

function verbs.move(name, facts, bytes)
  if not is_new_farewell(name, facts) then return end
  call("SET", key("room", name), bytes)
  publish("room " .. name, facts.listing)
  set_owner(name, facts.heir)
end

function verbs.close(name, facts)
  if not is_new_farewell(name, facts) then return end
  call("DEL", key("room", name))
  publish("room " .. name, "")
  set_owner(name, false)
  if facts.is_standing then publish("closed " .. name, "{}") end
end

function verbs.give(name, _, heir)
  local owner = owner_of(name)
  if owner and (owner == me or not is_alive(owner)) then set_owner(name, heir) end
end

-- After a loss of data, the daemons that are running get time to put their rooms back.
function verbs.want(name)
  if owner_of(name) or now < tonumber(meta.recovering or 0) then return end
  set_owner(name, me)
  publish("closed " .. name, "")
end

-- The mark tells a later owner that this one may have run the room.
function verbs.fetch(name)
  if owner_of(name) ~= me then return end
  if call("EXISTS", key("room", name)) == 1 then
    call("APPEND", key("room", name), string.char(FETCH_ENTRY, #me) .. me)
  end
  tell("room", name, call("GET", key("room", name)) or "")
end

function verbs.leave()
  remove_node(me)
end

-- Users. Scores are negated, so that ties are in the order of their users.

local changes = {}

function changes.profile(user, facts, value)
  local profile, size, old = key("profile", user), 1 + #facts.key + #value + 4, 0
  for name, text in pairs(read_hash(profile)) do
    if name == facts.key then old = #name + #text + 64 else size = size + #name + #text + 4 end
  end
  if value == "" then
    call("HDEL", profile, facts.key)
  elseif size > MAX_PROFILE_BYTES or user_bytes > MAX_USER_BYTES then
    return size > MAX_PROFILE_BYTES and "too_large" or "full"
  else
    call("HSET", profile, facts.key, value)
    user_bytes = user_bytes + #facts.key + #value + 64
  end
  user_bytes = user_bytes - old
end

function changes.tally(user, facts)
  local board = key("board", facts.key)
  if not call("ZSCORE", board, user) then
    if user_bytes > MAX_USER_BYTES then return "full" end
    user_bytes = user_bytes + 2 * #user + 200
  end
  if facts.name ~= "" then call("HSET", key("names", facts.key), user, facts.name) end
  return call("ZINCRBY", board, facts.negated, user)
end

function changes.ban(user)
  call("SADD", key "bans", user)
end

function changes.unban(user)
  call("SREM", key "bans", user)
end

-- A change is applied with the write of the room that made it, and its outcome is kept until the
-- daemon has read that.
function verbs.change(user, facts, value)
  if facts.serial <= tonumber(own.change or 0) then return end
  own.change = facts.serial
  local outcome = changes[facts.op](user, facts, value)
  call("HSET", key("node", me), "change", facts.serial, facts.serial, outcome or "")
  if not outcome and facts.op ~= "unban" then
    facts.node, facts.user, facts.value = me, user, value
    announce("news", cjson.encode(facts))
  end
end

function verbs.outcome(serial)
  tell("answer", "", own[serial] or "")
end

local function forget_outcomes()
  if head.settled <= tonumber(own.settled) then return end
  for serial = own.settled + 1, head.settled do call("HDEL", key("node", me), serial) end
  call("HSET", key("node", me), "settled", head.settled)
end

function verbs.user(user)
  local is_banned = call("SISMEMBER", key "bans", user) == 1
  tell("answer", "", cjson.encode{profile = read_hash(key("profile", user)), banned = is_banned})
end

function verbs.board(name, facts)
  local board, rows = key("board", name), {}
  local best = facts.limit > 0 and call("ZRANGE", board, 0, facts.limit - 1, "WITHSCORES") or {}
  for i = 1, #best, 2 do
    rows[#rows + 1] = {user = best[i], name = call("HGET", key("names", name), best[i]) or best[i],
                       negated = best[i + 1]}
  end
  local negated = call("ZSCORE", board, facts.user)
  local you = negated and {negated = negated, rank = 1 + call("ZCOUNT", board, "-inf", "(" .. negated)}
  tell("answer", "", cjson.encode{rows = rows, you = you or nil})
end

-- The exchange

-- Only after a loss of data can two daemons run a room of one name. Then the later gives way.
local function has_lost_rooms()
  local writes_room, has_lost = {list = true, replace = true, append = true}, false
  for i = 2, #ARGV, 4 do
    local owner = writes_room[ARGV[i]] and owner_of(ARGV[i + 1])
    if owner and owner ~= me and is_alive(owner) then
      has_lost = true
      tell("lost", ARGV[i + 1], "")
    end
  end
  return has_lost
end

local function find_status()
  if me == "" then return "new" end
  if head.generation ~= meta.generation then return "forgotten" end
  if own.id ~= head.id then return "deposed" end
  return has_lost_rooms() and "refused" or "ok"
end

if tonumber(meta.layout or LAYOUT) > LAYOUT then
  return redis.error_reply("ERR its keys are from a newer release of Jostle")
end
-- A call that was held up in the network must not land after the ones that followed it.
if own.id == head.id and head.exchange <= tonumber(own.exchange or 0) then
  return redis.error_reply("ERR the call is stale")
end
-- If Redis takes no writes, this first one fails, and nothing has changed.
call("HSET", META, "heard", now)
if not meta.generation then
  if not head.key then return redis.error_reply("ERR it has lost its data") end
  meta.generation, meta.key, meta.token = head.id .. now, head.key, head.token
  call("HSET", META, "layout", LAYOUT, "generation", meta.generation, "key", meta.key, "token", meta.token)
end

local status = find_status()
if status == "forgotten" then
  meta.recovering = now + LEASE
  call("HSET", META, "recovering", meta.recovering)
end
if status ~= "ok" and status ~= "refused" then register() end
call("ZADD", LEASES, now, me)
call("HSET", key("node", me), "exchange", head.exchange)
expire_others()
if status == "ok" then
  forget_outcomes()
  for i = 2, #ARGV, 4 do
    verbs[ARGV[i]](ARGV[i + 1], ARGV[i + 2] ~= "" and cjson.decode(ARGV[i + 2]), ARGV[i + 3])
  end
end

local is_greeting = head.key or status ~= "ok"
tell_changes(is_greeting)
if version ~= tonumber(meta.version) then
  call("LTRIM", CHANGES, -2 * CHANGES_KEPT, -1)
  call("HSET", META, "version", version)
end
if user_bytes ~= tonumber(meta.user_bytes or 0) then call("HSET", META, "user_bytes", user_bytes) end
tell("head", status, cjson.encode{
  node = tonumber(me), version = version, generation = meta.generation,
  is_recovering = now < tonumber(meta.recovering or 0),
  key = is_greeting and meta.key or nil, token = is_greeting and meta.token or nil})
return reply
