-- The highlight groups, linked to ones that every colour scheme has.

local M = {}

local LINKS = {
  JevLensOk = "DiagnosticOk",
  JevLensLook = "DiagnosticError",
  JevLensUnsure = "DiagnosticWarn",
  JevLensUnjudged = "DiagnosticWarn",
  JevLensLocal = "DiagnosticInfo",
  JevLensFailed = "ErrorMsg",
  JevLensStale = "WarningMsg",
  JevLensDebris = "DiagnosticHint",
  JevLensHunk = "DiagnosticInfo",
  JevLensNote = "Special",
  JevLensAdded = "Added",
  JevLensRemoved = "Removed",
  JevLensPath = "Title",
  JevLensKey = "Special",
  JevLensMuted = "Comment",
  JevLensSeparator = "NonText",
}

local TONES = {
  ok = "JevLensOk",
  unsure = "JevLensUnsure",
  look = "JevLensLook",
  unjudged = "JevLensUnjudged",
  muted = "JevLensMuted",
}

---The group for a label's tone. A plain tone has none, and neither has an unknown one.
---@param tone string
---@return string?
function M.of_tone(tone)
  return TONES[tone]
end

function M.define()
  for group, link in pairs(LINKS) do
    vim.api.nvim_set_hl(0, group, { link = link, default = true })
  end
end

return M
