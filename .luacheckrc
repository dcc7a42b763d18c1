std = "lua54"
max_line_length = 110
files["client/load/bots"] = {globals = {"think"}, read_globals = {"world"}}
