-- The keys of a buffer that has pending hunks. A key that is mapped already is left alone.

local config = require("jev-lens.config")

local M = {}

---These also take a Visual selection.
local RANGED = { keep = true, revert = true, note = true }

---The keys that the diff names, in order.
local HINTED = { "next", "keep", "revert", "note", "send" }

---@param buffer integer
function M.attach(buffer)
  if vim.b[buffer].jev_lens_keys then
    return
  end
  vim.b[buffer].jev_lens_keys = true
  vim.api.nvim_buf_call(buffer, function()
    for command, key in pairs(config.options.buffer_keys) do
      for mode, prefix in pairs({ n = "<Cmd>", x = RANGED[command] and ":" or nil }) do
        if key and vim.fn.maparg(key, mode) == "" then
          local options = { buffer = buffer, silent = true, desc = "jev-lens: " .. command }
          vim.keymap.set(mode, key, ("%sJevLens %s<CR>"):format(prefix, command), options)
        end
      end
    end
  end)
end

---What to type for `command`.
---@param command string
---@return string
function M.name(command)
  local key = config.options.buffer_keys[command]
  return key and vim.fn.keytrans(vim.keycode(key)) or ":JevLens " .. command
end

---@return [string, string][] hints Each key with what it does.
function M.hints()
  return vim.tbl_map(function(command)
    return { M.name(command), command }
  end, HINTED)
end

return M
