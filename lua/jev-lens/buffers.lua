-- Keeps buffers and the files on disk in step, since the binary sees only the files.

local notify = require("jev-lens.notify")
local repos = require("jev-lens.repo")

local M = {}

---@param repo jevlens.Repo
---@param paths string[]
---@return table<string, integer> buffers By path.
local function loaded(repo, paths)
  local buffers, found = repos.buffers(), {}
  for _, path in ipairs(paths) do
    found[path] = buffers[repos.file_name(repo, path)]
  end
  return found
end

---Whether one of `paths` has unsaved changes, which is then said.
---@param repo jevlens.Repo
---@param paths string[]
---@return boolean
function M.refuse_unsaved(repo, paths)
  for path, buffer in pairs(loaded(repo, paths)) do
    if vim.bo[buffer].modified then
      notify.warn(("%s has unsaved changes; write or discard them first"):format(path))
      return true
    end
  end
  return false
end

---Reads the files again that the binary has rewritten.
---@param repo jevlens.Repo
---@param paths string[]
function M.reload(repo, paths)
  for _, buffer in pairs(loaded(repo, paths)) do
    if not vim.bo[buffer].modified then
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd("silent! edit")
      end)
    end
  end
end

---Reads `buffer` again if its file has changed, and returns whether it did.
---@param buffer integer
---@return boolean
function M.catch_up(buffer)
  local before = vim.b[buffer].changedtick
  if not vim.bo[buffer].modified and vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer)) then
    vim.cmd("silent! checktime " .. buffer)
  end
  return vim.b[buffer].changedtick ~= before
end

return M
