std = "lua54"
max_line_length = 120
files["client/load/bots"] = {globals = {"think", "on_event", "event_kinds"}, read_globals = {"world", "vec"}}

local rules = {
  globals = {"on_start", "on_tick", "on_join", "on_leave", "on_message", "on_contact", "on_enter",
             "on_exit", "on_lost", "on_timer", "on_chat", "on_rename", "on_away", "on_back",
             "on_expired", "on_break", "on_input", "on_team", "on_admit", "on_board", "on_separate"},
  read_globals = {"room", "vec"},
}
files["server/scenes"] = rules
files["docs/examples"] = rules
files["client/new/game.lua"] = rules
files["tests/games"] = {read_globals = {"test", "open", "assert_equal", "assert_near", "assert_fails", "vec"}}
files["client/new/test.lua"] = files["tests/games"]
files["client/new/bot.lua"] = files["client/load/bots"]
files["server/cluster"] = {std = "lua51", read_globals = {"redis", "cjson", "KEYS", "ARGV"}}
-- It only declares things, for editors.
files["packaging/jostle.lua"] = {allow_defined_top = true, unused = false, unused_args = false, ignore = {"131"}}
