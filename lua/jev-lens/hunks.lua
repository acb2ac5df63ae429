-- Marks the verdict's hunks in the buffers of its files. The marks follow edits, so they also tell
-- which hunk a line is in.

local buffers = require("jev-lens.buffers")
local config = require("jev-lens.config")
local repos = require("jev-lens.repo")
local scope = require("jev-lens.scope")
local text = require("jev-lens.text")

local M = {}

local namespace = vim.api.nvim_create_namespace("jev-lens.hunks")

---One above gitsigns', and below those of diagnostics.
local SIGN_PRIORITY = 7

---A hunk, with the lines that it has in its buffer now.
---@class jevlens.Placed
---@field hunk jevlens.Hunk
---@field first integer
---@field last integer

---By buffer. Each mark's id is its hunk's index.
---@type table<integer, jevlens.File>
local marked = {}

---@param buffer integer
---@return jevlens.Placed[]
function M.in_buffer(buffer)
  local file, placed = marked[buffer], {}
  for _, mark in
    ipairs(file and vim.api.nvim_buf_get_extmarks(buffer, namespace, 0, -1, { details = true }) or {})
  do
    local last = mark[4] and mark[4].end_row or mark[2]
    table.insert(placed, { hunk = file.hunks[mark[1]], first = mark[2] + 1, last = last + 1 })
  end
  return placed
end

---@param hunk jevlens.Hunk
---@return vim.api.keyset.set_extmark
local function decoration(hunk)
  if not config.options.signs then
    return {}
  end
  local is_quiet = not scope.is_due(hunk) or hunk.fold ~= nil
  return {
    sign_text = hunk.kept and "✓" or hunk.added == 0 and "▔" or is_quiet and "┊" or "▎",
    sign_hl_group = hunk.flagged and "JevLensLook" or is_quiet and "JevLensMuted" or "JevLensHunk",
    priority = SIGN_PRIORITY,
    virt_text = hunk.aside and not hunk.kept and { { " " .. text.printable(hunk.aside), "JevLensMuted" } }
      or nil,
  }
end

---@param buffer integer
---@param file jevlens.File
local function mark(buffer, file)
  local moved = {}
  for _, placed in ipairs(marked[buffer] and marked[buffer].blob == file.blob and M.in_buffer(buffer) or {}) do
    moved[placed.hunk.id] = placed
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  local count = vim.api.nvim_buf_line_count(buffer)
  for index, hunk in ipairs(file.hunks) do
    local place = moved[hunk.id] or { first = hunk.line, last = hunk.end_line }
    local options = decoration(hunk)
    options.id, options.end_row = index, math.min(math.max(place.first, place.last), count) - 1
    vim.api.nvim_buf_set_extmark(buffer, namespace, math.min(place.first, count) - 1, 0, options)
  end
  marked[buffer] = file
end

---For a buffer that has been read again, whose marks no longer tell where its lines went.
---@param buffer integer
function M.forget(buffer)
  marked[buffer] = nil
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  end
end

---@param repo? jevlens.Repo
---@param verdict? jevlens.Verdict
function M.update(repo, verdict)
  local loaded, pending = repos.buffers(), {}
  for _, file in ipairs(repo and verdict and verdict.files or {}) do
    local buffer = loaded[repos.file_name(assert(repo), file.path)]
    if buffer then
      if vim.o.autoread and buffers.catch_up(buffer) then
        M.forget(buffer)
      end
      pending[buffer] = true
      mark(buffer, file)
      require("jev-lens.keymaps").attach(buffer)
    end
  end
  for buffer in pairs(marked) do
    if not pending[buffer] then
      M.forget(buffer)
    end
  end
end

---The hunks that touch some lines. A removal stands at the line after it, so for a single line
---one that adds that line comes first.
---@param buffer integer
---@param first integer
---@param last integer
---@return jevlens.Hunk[]
function M.at(buffer, first, last)
  local found = {}
  for _, placed in ipairs(M.in_buffer(buffer)) do
    if placed.first <= last and first <= placed.last and scope.is_due(placed.hunk) then
      table.insert(found, placed.hunk.added > 0 and 1 or #found + 1, placed.hunk)
    end
  end
  return first == last and { found[1] } or found
end

---The first line of the nearest hunk that is due, after `line` or before it.
---@param buffer integer
---@param line integer
---@param step 1|-1
---@return integer?
function M.beyond(buffer, line, step)
  local placed = vim.iter(M.in_buffer(buffer))
  local found = (step == 1 and placed or placed:rev()):find(function(it)
    return scope.is_due(it.hunk) and (it.first - line) * step > 0
  end)
  return found and found.first
end

return M
