# Writes OUTPUT, a C file that defines TABLE: an EmbeddedFile for each of FILES. A file is
# named by its path within whichever of ROOTS holds it.
set(arrays "")
set(entries "")
foreach(path IN LISTS FILES)
  foreach(root IN LISTS ROOTS)
    string(FIND ${path} ${root}/ at)
    if(at EQUAL 0)
      file(RELATIVE_PATH name ${root} ${path})
    endif()
  endforeach()
  string(MAKE_C_IDENTIFIER ${name} symbol)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${symbol}[] = {${bytes}0};\n")
  string(APPEND entries "    {\"${name}\", (const char *)${symbol}, sizeof ${symbol} - 1},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.h\"\n\n${arrays}\n"
                     "const EmbeddedFile ${TABLE}[] = {\n${entries}    {0},\n};\n")
