test("the planets keep Kepler's third law", function()
  local game = open "orbits"
  game.run_until(function() return game.value("orbits")[5][4] ~= "-" end)
  for planet = 2, 5 do assert_near(game.value("orbits")[planet][4], 4 * math.pi ^ 2 / 986.96, 0.001) end
end)
