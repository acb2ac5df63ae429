-- The `:JevLens` command.

local actions = require("jev-lens.actions")
local here = require("jev-lens.here")
local motion = require("jev-lens.motion")
local notes = require("jev-lens.notes")
local notify = require("jev-lens.notify")
local settle = require("jev-lens.settle")

local M = {}

---@class jevlens.Call
---@field words string[] Those after the command's name.
---@field text string The same, as they were typed.
---@field range? [integer, integer]

---@type table<string, fun(call: jevlens.Call)>
local COMMANDS = {
  show = actions.show,
  toggle = actions.toggle,
  judge = actions.judge,
  quickfix = actions.quickfix,
  diff = actions.diff,
  explain = actions.explain,
  folds = actions.toggle_folds,
  turn = actions.toggle_turn,
  send = actions.send_notes,
  reviewed = function(call)
    actions.reviewed(vim.tbl_map(function(file)
      return file == "%" and vim.api.nvim_buf_get_name(0) or file
    end, call.words))
  end,
  next = function()
    motion.go(1)
  end,
  previous = function()
    motion.go(-1)
  end,
  keep = function(call)
    settle.keep(call.range)
  end,
  keep_file = function()
    settle.keep(nil, true)
  end,
  revert = function(call)
    settle.revert(call.range)
  end,
  note = function(call)
    notes.write(call.range, call.text)
  end,
  undo = function()
    here.find(nil, function(at)
      settle.undo(at.repo)
    end)
  end,
}

local NAMES = vim.tbl_keys(COMMANDS)
table.sort(NAMES)

---@param command { fargs: string[], args: string, range: integer, line1: integer, line2: integer }
function M.run(command)
  local name, words = command.fargs[1] or "show", vim.list_slice(command.fargs, 2)
  if not COMMANDS[name] then
    return notify.warn(("no command `%s`; try %s"):format(name, table.concat(NAMES, ", ")))
  elseif #words > 0 and name ~= "reviewed" and name ~= "note" then
    return notify.warn(("`%s` takes no arguments"):format(name))
  end
  COMMANDS[name]({
    words = words,
    text = vim.trim(vim.trim(command.args):sub(#name + 1)),
    range = command.range > 0 and { command.line1, command.line2 } or nil,
  })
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
