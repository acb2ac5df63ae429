-- The `:JevLens` command.

local actions = require("jev-lens.actions")
local notify = require("jev-lens.notify")

local M = {}

local NAMES = { "show", "judge", "reviewed", "toggle", "quickfix" }

---@param args string[]
function M.run(args)
  local name = args[1] or "show"
  if not vim.list_contains(NAMES, name) then
    return notify.warn(("no command `%s`; try %s"):format(name, table.concat(NAMES, ", ")))
  end
  local files = vim.tbl_map(function(file)
    return file == "%" and vim.api.nvim_buf_get_name(0) or file
  end, vim.list_slice(args, 2))
  if #files > 0 and name ~= "reviewed" then
    return notify.warn(("`%s` takes no arguments"):format(name))
  end
  actions[name](files)
end

---@param lead string The word being completed.
---@param line string
---@return string[]
function M.complete(lead, line)
  if line:match("%sreviewed%s") then
    return vim.fn.getcompletion(lead, "file")
  end
  return vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, NAMES)
end

return M
