-- Keeping, reverting and undoing. Every change goes through the binary.

local binary = require("jev-lens.binary")
local buffers = require("jev-lens.buffers")
local float = require("jev-lens.float")
local here = require("jev-lens.here")
local hunks = require("jev-lens.hunks")
local motion = require("jev-lens.motion")
local notify = require("jev-lens.notify")
local scope = require("jev-lens.scope")
local text = require("jev-lens.text")

local M = {}

---The id makes the binary act on what was shown, and on nothing that came after it.
---@param selection jevlens.Selection
---@param rest string[]
---@return string[]
local function as_shown(selection, rest)
  return vim.list_extend({ "--verdict", selection.verdict.id }, rest)
end

---The arguments that name the hunks at the cursor. If there are none, that is said.
---@param at jevlens.Here
---@return string[]?
local function hunks_at(at)
  local file = assert(at.file)
  if #file.hunks == 0 or file.status == "D" then
    return { "--", file.path }
  end
  local names = vim.tbl_map(function(hunk)
    return "--hunk=" .. hunk.id
  end, hunks.at(at.buffer, at.first, at.last))
  if #names > 0 then
    return names
  end
  notify.info(
    ("no pending hunk is here; %s goes to the next"):format(require("jev-lens.keymaps").name("next"))
  )
end

---@param selection jevlens.Selection
---@param places string[]
---@param on_done? fun()
local function accept(selection, places, on_done)
  motion.note_order(selection.verdict)
  binary.run(selection.repo, "reviewed", as_shown(selection, scope.arguments(places)), function(output)
    notify.output(output)
    if output and on_done then
      on_done()
    end
  end)
end

---@param selection jevlens.Selection
---@param paths string[]
function M.keep_files(selection, paths)
  accept(selection, vim.list_extend({ "--" }, paths))
end

---@param selection jevlens.Selection
---@param always_asks boolean Otherwise it asks if a file is flagged.
function M.keep_everything(selection, always_asks)
  local files = vim.tbl_filter(scope.has_due, selection.verdict.files)
  local flagged = vim.tbl_filter(function(file)
    return file.flagged
  end, files)
  local question = ("Accept everything shown, in %s%s?"):format(
    text.count(#files, "file"),
    #flagged > 0 and (" (%d flagged)"):format(#flagged) or ""
  )
  if not (always_asks or #flagged > 0) or vim.fn.confirm(question, "&Yes\n&No", 2) == 1 then
    accept(selection, {})
  end
end

---Keeps the hunks at the cursor or the whole file, and goes on to the next hunk.
---@param range? [integer, integer]
---@param is_whole? boolean
function M.keep(range, is_whole)
  here.pending(range, function(selection, at)
    local places = is_whole and { "--", at.path } or hunks_at(at)
    if places then
      accept(selection, places, function()
        if vim.api.nvim_get_current_buf() == at.buffer then
          motion.go(1)
        end
      end)
    end
  end)
end

---Shows what would change, and asks.
---@param selection jevlens.Selection
---@param places string[]
function M.revert_places(selection, places)
  local repo = selection.repo
  binary.json(repo, "revert", vim.list_extend({ "--dry-run" }, as_shown(selection, places)), function(plan)
    if buffers.refuse_unsaved(repo, plan.files) then
      return
    end
    local function on_yes()
      binary.json(repo, "revert", vim.list_extend({ "--yes" }, as_shown(selection, places)), function(report)
        notify.info(report.message .. "; the agent hears of it with your next prompt")
      end, function()
        buffers.reload(repo, plan.files)
      end)
    end
    local body = table.concat(plan.left, "\n") .. "\n" .. plan.patch
    float.open(plan.message:gsub("^would r", "R") .. "?", body, { verb = "reverts", on_yes = on_yes })
  end)
end

---@param range? [integer, integer]
function M.revert(range)
  here.pending(range, function(selection, at)
    local places = hunks_at(at)
    if places then
      M.revert_places(selection, places)
    end
  end)
end

---Takes back the last acceptance, revert or strip. It asks before it rewrites a file.
---@param repo jevlens.Repo
function M.undo(repo)
  binary.json(repo, "undo", { "--dry-run" }, function(latest)
    local question = ("Take back %s?"):format(text.printable(latest.what))
    if
      buffers.refuse_unsaved(repo, latest.files)
      or (#latest.files > 0 and vim.fn.confirm(question, "&Yes\n&No", 2) ~= 1)
    then
      return
    end
    binary.json(repo, "undo", { "--yes", ("--event=%d"):format(latest.event) }, function(report)
      notify.info(report.message)
    end, function()
      buffers.reload(repo, latest.files)
    end)
  end)
end

return M
