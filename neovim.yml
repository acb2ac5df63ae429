# The globals that selene may assume. The language server checks how these are used.
base: lua51
globals:
  vim:
    any: true
  # selene's own descriptions of these are stricter than Lua is.
  assert:
    any: true
  io.lines:
    any: true
  io.stdout:
    any: true
