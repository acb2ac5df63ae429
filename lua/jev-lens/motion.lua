-- Goes from hunk to hunk, and on into the next file.

local diff = require("jev-lens.diff")
local here = require("jev-lens.here")
local hunks = require("jev-lens.hunks")
local notify = require("jev-lens.notify")
local repos = require("jev-lens.repo")
local scope = require("jev-lens.scope")
local verdicts = require("jev-lens.verdict")

local M = {}

---The paths of the verdict `id` as it first had them. Keeping a flagged hunk moves its file down,
---past others that are still to come.
---@type { id?: string, paths: string[] }
local order = { paths = {} }

---@param verdict jevlens.Verdict
function M.note_order(verdict)
  if order.id ~= verdict.id then
    order = { id = verdict.id, paths = {} }
  end
  for _, file in ipairs(verdict.files) do
    if not vim.list_contains(order.paths, file.path) then
      table.insert(order.paths, file.path)
    end
  end
end

---The nearest file that has something due, round the ends.
---@param at jevlens.Here
---@param step 1|-1
---@return jevlens.File?
local function next_file(at, step)
  local verdict = assert(at.verdict)
  M.note_order(verdict)
  local from = vim.fn.index(order.paths, at.path or "")
  from = from == -1 and step == -1 and 0 or from
  for distance = 1, #order.paths do
    local file = verdicts.file(verdict, order.paths[(from + step * distance) % #order.paths + 1])
    if file and scope.has_due(file) and vim.fn.isdirectory(repos.file_name(at.repo, file.path)) == 0 then
      return file
    end
  end
end

---@param step 1|-1
function M.go(step)
  here.find(nil, function(at)
    local line = hunks.beyond(at.buffer, at.first, step)
    if line then
      return diff.go_to(line)
    end
    local file = at.verdict and next_file(at, step)
    if not file then
      diff.close()
      return notify.info(at.verdict and "no hunk is left here" or here.NOTHING_PENDING)
    end
    local due = vim.iter(file.hunks):filter(scope.is_due):totable()
    local hunk = due[step == 1 and 1 or #due]
    local target = { path = file.path, line = hunk and hunk.line or 1 }
    local open = diff.current()
    if file.path == at.path then
      diff.go_to(target.line)
    elseif open or file.status == "D" then
      diff.open({ repo = at.repo, verdict = assert(at.verdict), target = target }, open and open.on_close)
    else
      diff.visit(repos.file_name(at.repo, file.path), target.line)
    end
  end)
end

return M
