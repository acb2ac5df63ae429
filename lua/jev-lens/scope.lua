-- How much of the verdict is on show: everything or the last turn, with its folds open or closed.

local M = {}

M.only_last_turn = false

M.opens_folds = false

---The arguments that hold a command to what is on show, followed by `rest`.
---@param rest string[]
---@return string[]
function M.arguments(rest)
  return vim.list_extend(M.only_last_turn and { "--turn", "last" } or {}, rest)
end

---Whether `hunk` is on show and still to be decided on.
---@param hunk jevlens.Hunk
---@return boolean
function M.is_due(hunk)
  return not hunk.kept and (hunk.latest or not M.only_last_turn)
end

---@param file jevlens.File
---@return boolean
function M.has_due(file)
  if #file.hunks == 0 then
    return file.latest or not M.only_last_turn
  end
  return vim.iter(file.hunks):any(M.is_due)
end

return M
