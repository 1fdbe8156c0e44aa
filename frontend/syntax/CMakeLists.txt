target_sources(clyth_frontend PRIVATE
  atoms.cpp
  compound.cpp
  decode.cpp
  definitions.cpp
  dump.cpp
  expressions.cpp
  lex_literals.cpp
  lexer.cpp
  liveness.cpp
  parser.cpp
  patterns.cpp
  repr.cpp
  scopes.cpp
  statements.cpp
  strings.cpp
  unicode.cpp
  walk.cpp)
