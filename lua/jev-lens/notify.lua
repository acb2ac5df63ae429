-- One-line messages to the person.

local config = require("jev-lens.config")
local text = require("jev-lens.text")

local M = {}

---@param message string
---@param level integer
---@param quiet? boolean Cut the line, rather than let it raise a hit-enter prompt.
function M.say(message, level, quiet)
  local line = "jev-lens: " .. text.printable(message)
  if config.options.notify then
    return config.options.notify(line, level)
  end
  if quiet and #vim.api.nvim_list_uis() > 0 then
    line = text.cut(line, vim.v.echospace)
  end
  vim.notify(line, level, { title = "jev-lens" })
end

---@param message string
function M.info(message)
  M.say(message, vim.log.levels.INFO, true)
end

---@param message string
function M.warn(message)
  M.say(message, vim.log.levels.WARN)
end

---Passes on the first line that the binary printed, if it succeeded.
---@param output? string
function M.output(output)
  if output then
    M.info((vim.trim(output):match("[^\n]*"):gsub("^jev%-lens: ", "")))
  end
end

return M
