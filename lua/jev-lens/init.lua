-- The public face of the plugin. Everything else loads on first use, to keep start-up short.

local M = {}

---Starts watching the verdict of the current buffer's repository.
---@param opts? table See `:help jev-lens-options`.
function M.setup(opts)
  require("jev-lens.config").set(opts)
  local start = vim.schedule_wrap(function()
    require("jev-lens.lens").start()
  end)
  if vim.v.vim_did_enter == 1 then
    start()
  else
    vim.api.nvim_create_autocmd(
      "VimEnter",
      { group = vim.api.nvim_create_augroup("jev-lens", {}), callback = start }
    )
  end
end

---The verdict that waits for a review in this repository, if any.
---@return jevlens.Verdict?
function M.pending()
  return vim.deepcopy(require("jev-lens.lens").peek().verdict)
end

---A few words for a statusline, empty when nothing is pending, and their highlight group.
---@return string text
---@return string highlight
function M.status()
  local reading = require("jev-lens.lens").peek()
  local labels = reading.verdict and reading.verdict.labels
  if labels then
    return "lens: " .. labels.status, require("jev-lens.highlights").of_tone(labels.tone) or "StatusLine"
  elseif reading.problem then
    return "lens: unreadable", "JevLensFailed"
  end
  return "", "JevLensMuted"
end

---The text of `status()` alone.
---@return string
function M.statusline()
  return (M.status())
end

---Opens the popup.
function M.show()
  require("jev-lens.actions").show()
end

---Opens the popup, or closes it without dismissing the verdict.
function M.toggle()
  require("jev-lens.actions").toggle()
end

---Judges what is pending now.
function M.judge()
  require("jev-lens.actions").judge()
end

---Marks the verdict reviewed, or only the given files.
---@param files? string[] Absolute, or relative to the working directory.
function M.reviewed(files)
  require("jev-lens.actions").reviewed(files)
end

---Opens the quickfix list of reasons and debris.
function M.quickfix()
  require("jev-lens.actions").quickfix()
end

return M
