std = "lua54"
max_line_length = 120
files["client/load/bots"] = {globals = {"think"}, read_globals = {"world"}}

local rules = {
  globals = {"on_start", "on_tick", "on_join", "on_leave", "on_message", "on_contact", "on_enter",
             "on_exit", "on_lost", "on_timer", "on_chat", "on_rename", "on_away", "on_back",
             "on_expired", "on_break", "on_input", "on_team", "on_admit", "on_board"},
  read_globals = {"room"},
}
files["server/scenes"] = rules
files["docs/examples"] = rules
files["client/new/game.lua"] = rules
files["client/new/bot.lua"] = files["client/load/bots"]
-- It only declares things, for editors.
files["packaging/jostle.lua"] = {allow_defined_top = true, unused = false, unused_args = false, ignore = {"131"}}
