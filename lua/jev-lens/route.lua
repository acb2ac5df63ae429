-- Decides whether a new verdict is worth an interruption.

local verdicts = require("jev-lens.verdict")

local M = {}

---Whether `verdict` opens the popup. Otherwise it gets one line.
---@param verdict jevlens.Verdict
---@return boolean
function M.interrupts(verdict)
  if verdicts.is_alarming(verdict) then
    return true
  end
  if verdict.notify_only == "strip" then
    return false
  end
  for _, change in ipairs(verdict.unverified) do
    local file = verdicts.file(verdict, change.file)
    if not (file and file.dismissed) then
      return true
    end
  end
  return not verdict.notify_only
    and vim.iter(verdicts.flagged(verdict)):any(function(file)
      return not file.dismissed and file.kind ~= "cosmetic"
    end)
end

return M
