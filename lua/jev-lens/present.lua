-- Puts a verdict before the person: the popup or its line, the findings and the statusline.

local findings = require("jev-lens.findings")
local idle = require("jev-lens.idle")
local notify = require("jev-lens.notify")
local popup = require("jev-lens.popup")
local verdicts = require("jev-lens.verdict")

local M = {}

---A quickfix list of hundreds of files is slow to fill, so the popup is drawn first.
local FINDINGS_DELAY_MS = 50

---@type jevlens.Repo?, jevlens.Verdict?
local repo, verdict

---The edition whose popup waits for a pause. It outlasts a time without the verdict's file.
---@type string?
local owed

local function open_if_owed()
  if repo and verdict and verdict.interrupt and verdicts.edition(verdict) == owed then
    owed = nil
    popup.open(repo, verdict)
  end
end

---Brings everything that shows the verdict up to date, without drawing attention to it.
---@param new_repo? jevlens.Repo
---@param new_verdict? jevlens.Verdict
function M.update(new_repo, new_verdict)
  if new_verdict and new_repo == repo then
    popup.update(new_verdict)
  else
    popup.close()
  end
  repo, verdict = new_repo, new_verdict
  if owed then
    idle.run(open_if_owed)
  end
  vim.defer_fn(function()
    findings.publish(repo, verdict)
  end, FINDINGS_DELAY_MS)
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
    notify.say(verdict.headline, level_of(verdict), true)
  end
  if owed then
    idle.run(open_if_owed)
  end
end

return M
