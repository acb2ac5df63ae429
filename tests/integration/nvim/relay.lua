-- Lets the Rust tests drive an embedded Neovim: `nvim -l relay.lua COLUMNS ROWS [ARGUMENT...]`.
--
-- Each line of input is a JSON list, an API method and its arguments, or just "screen". Each line
-- of output is an object with `result` or `error`.

local start = dofile(vim.fs.dirname(arg[0]) .. "/embedded.lua")
local editor = start(vim.list_slice(arg, 3), tonumber(arg[1]), tonumber(arg[2]))

for line in io.lines() do
  local call = vim.json.decode(line)
  local reply = {}
  if call[1] == "screen" then
    -- Neovim answers this even at a prompt, and what it drew before arrives first.
    editor.request("nvim_get_mode")
    reply.result = editor.screen()
  else
    reply.result, reply.error = editor.request(unpack(call))
  end
  io.stdout:write(vim.json.encode(reply), "\n")
  io.stdout:flush()
end
editor.stop()
