-- What a command in a buffer is about: its file, its lines and their hunks.

local buffers = require("jev-lens.buffers")
local diff = require("jev-lens.diff")
local hunks = require("jev-lens.hunks")
local lens = require("jev-lens.lens")
local notify = require("jev-lens.notify")
local repos = require("jev-lens.repo")

local M = {}

M.NO_REPOSITORY = "this is not in a git repository"
M.NOTHING_PENDING = "nothing is waiting for a review"

---@class jevlens.Here
---@field repo jevlens.Repo
---@field verdict? jevlens.Verdict
---@field path? string Nil for a buffer that is no file of the repository.
---@field file? jevlens.File Nil unless it is pending.
---@field buffer integer
---@field first integer
---@field last integer

---Calls `action` with the cursor's place, or with the lines of `range`.
---@param range? [integer, integer]
---@param action fun(here: jevlens.Here)
function M.find(range, action)
  -- The baseline's lines have other numbers, but the cursors of a diff move together.
  local open = diff.current()
  if open and vim.api.nvim_get_current_win() ~= open.new then
    vim.api.nvim_set_current_win(open.new)
    range = nil
  end
  local buffer, line = vim.api.nvim_get_current_buf(), vim.fn.line(".")
  lens.current(function(repo, reading)
    if not repo or reading.problem then
      return notify.warn(reading.problem or M.NO_REPOSITORY)
    end
    local name, verdict = vim.api.nvim_buf_get_name(buffer), reading.verdict
    name = vim.bo[buffer].buftype == "" and name ~= "" and (vim.uv.fs_realpath(name) or name) or ""
    local path = open and open.path
      or vim.startswith(name, repo.root .. "/") and name:sub(#repo.root + 2)
      or nil
    local file = vim.iter(verdict and verdict.files or {}):find(function(it)
      return it.path == path or repos.unquote(it.path) == path
    end)
    local first, last = unpack(range or { line, line })
    local reloaded = name ~= "" and buffers.catch_up(buffer)
    if reloaded then
      hunks.forget(buffer)
    end
    hunks.update(repo, verdict)
    if reloaded then
      return notify.warn("the file had changed on disk and was read again, so look once more")
    end
    path = file and file.path or path
    action({
      repo = repo,
      verdict = verdict,
      path = path,
      file = file,
      buffer = buffer,
      first = first,
      last = last,
    })
  end)
end

---Like `find`, for a file that is pending and saved.
---@param range? [integer, integer]
---@param action fun(selection: jevlens.Selection, here: jevlens.Here)
function M.pending(range, action)
  M.find(range, function(here)
    if not here.verdict then
      notify.info(M.NOTHING_PENDING)
    elseif not here.file then
      notify.warn("this buffer is not among the pending files")
    elseif not buffers.refuse_unsaved(here.repo, { here.path }) then
      action(
        { repo = here.repo, verdict = here.verdict, target = { path = here.path, line = here.first } },
        here
      )
    end
  end)
end

return M
