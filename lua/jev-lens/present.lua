-- Puts a verdict before the person: the popup or its line, the findings and the statusline.

local findings = require("jev-lens.findings")
local idle = require("jev-lens.idle")
local notify = require("jev-lens.notify")
local popup = require("jev-lens.popup")
local route = require("jev-lens.route")
local wording = require("jev-lens.wording")

local M = {}

---A quickfix list of hundreds of files is slow to fill, so the popup is drawn first.
local FINDINGS_DELAY_MS = 50

---@type jevlens.Repo?, jevlens.Verdict?
local repo, verdict

---Brings everything that shows the verdict up to date, without drawing attention to it.
---@param new_repo? jevlens.Repo
---@param new_verdict? jevlens.Verdict
function M.update(new_repo, new_verdict)
  if new_verdict and new_repo == repo then
    popup.update(new_verdict)
  else
    idle.cancel()
    popup.close()
  end
  repo, verdict = new_repo, new_verdict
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

---Draws attention to the verdict of the last `update`.
function M.announce()
  if not verdict then
    return
  end
  idle.cancel()
  local interrupts = route.interrupts(verdict) and not is_editing_for_git()
  -- Someone who is talking to the agent in a terminal buffer may stay there for long.
  if not interrupts or vim.api.nvim_get_mode().mode == "t" then
    local line, level = wording.line(verdict)
    notify.say(line, level, true)
  end
  if interrupts then
    idle.run(function()
      popup.open(assert(repo), verdict)
    end)
  end
end

return M
