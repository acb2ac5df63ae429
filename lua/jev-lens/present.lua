-- Puts a verdict before the person: the popup or its line, the findings and the statusline.

local binary = require("jev-lens.binary")
local diff = require("jev-lens.diff")
local findings = require("jev-lens.findings")
local hunks = require("jev-lens.hunks")
local idle = require("jev-lens.idle")
local notes = require("jev-lens.notes")
local notify = require("jev-lens.notify")
local popup = require("jev-lens.popup")
local scope = require("jev-lens.scope")
local verdicts = require("jev-lens.verdict")

local M = {}

---A quickfix list of hundreds of files is slow to fill, so the popup is drawn first.
local FINDINGS_DELAY_MS = 50

---@type jevlens.Repo?, jevlens.Verdict?
local repo, verdict

---The edition whose popup waits for a pause. It outlasts a time without the verdict's file.
---@type string?
local owed

---Calls `draw` with what is on show of `whole`, which the binary narrows to one turn.
---@param of jevlens.Repo
---@param whole jevlens.Verdict
---@param draw fun(shown: jevlens.Verdict)
function M.with_shown(of, whole, draw)
  if not scope.only_last_turn then
    return draw(whole)
  end
  binary.try(of.root, "show", scope.arguments({ "--json" }), function(output)
    local own = output and verdicts.parse(output)
    scope.only_last_turn = scope.only_last_turn and own ~= nil
    draw(scope.only_last_turn and own or whole)
  end)
end

local function open_if_owed()
  if repo and verdict and verdict.interrupt and verdicts.edition(verdict) == owed then
    owed, scope.only_last_turn = nil, false
    popup.open(repo, verdict)
  end
end

---Marks the hunks, findings and notes in the buffers that are loaded.
function M.decorate()
  hunks.update(repo, verdict)
  findings.publish(repo, verdict)
  diff.update(repo, verdict)
  notes.update(repo)
end

---Brings everything that shows the verdict up to date, without drawing attention to it.
---@param new_repo? jevlens.Repo
---@param new_verdict? jevlens.Verdict
function M.update(new_repo, new_verdict)
  -- Once the last turn is settled, the rest is shown again.
  scope.only_last_turn = scope.only_last_turn
    and vim.iter(new_verdict and new_verdict.files or {}):any(scope.has_due)
  if not new_repo or not new_verdict or new_repo ~= repo then
    popup.close()
  elseif popup.is_open() then
    M.with_shown(new_repo, new_verdict, popup.update)
  end
  repo, verdict = new_repo, new_verdict
  if owed then
    idle.run(open_if_owed)
  end
  vim.defer_fn(M.decorate, FINDINGS_DELAY_MS)
  vim.cmd.redrawstatus({ bang = true })
  vim.api.nvim_exec_autocmds("User", { pattern = "JevLensChanged", modeline = false })
end

---Neovim was started by git, for a message that the popup would be in the way of.
local function is_editing_for_git()
  return vim.bo.filetype == "gitcommit" or vim.bo.filetype == "gitrebase"
end

---@param shown jevlens.Verdict
local function level_of(shown)
  local levels = vim.log.levels
  return shown.judge.failed and levels.ERROR or shown.labels.tone == "ok" and levels.INFO or levels.WARN
end

---Draws attention to the verdict of the last `update`.
function M.announce()
  if not verdict then
    return
  end
  owed = verdict.interrupt and not is_editing_for_git() and verdicts.edition(verdict) or nil
  -- Someone who is talking to the agent in a terminal buffer may stay there for long.
  if not owed or vim.api.nvim_get_mode().mode == "t" then
    notify.say(verdict.labels.news or verdict.headline, level_of(verdict), true)
  end
  if owed then
    idle.run(open_if_owed)
  end
end

return M
