-- Shows what changed in one file since the baseline.

local binary = require("jev-lens.binary")
local notify = require("jev-lens.notify")
local repos = require("jev-lens.repo")
local text = require("jev-lens.text")
local verdicts = require("jev-lens.verdict")

local M = {}

---A read-only buffer that goes when its window does.
---@param content string
---@return integer
local function scratch(content)
  local buffer = vim.api.nvim_create_buf(false, true)
  local body = content:gsub("^\239\187\191", ""):gsub("\r\n", "\n"):gsub("\n$", "")
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(body, "\n", { plain = true }))
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  return buffer
end

---The file's own buffer, as the agent left it, or an empty one if it is gone.
---@param name string
---@return integer
local function load(name)
  if vim.fn.filereadable(name) == 0 then
    return scratch("")
  end
  local buffer = vim.fn.bufadd(vim.fn.fnamemodify(name, ":."))
  vim.bo[buffer].buflisted = true
  -- A swap file makes this raise an error after it has loaded the buffer.
  pcall(vim.fn.bufload, buffer)
  vim.cmd.checktime(tostring(buffer))
  return buffer
end

---@param line? integer
local function go_to(line)
  if line then
    vim.api.nvim_win_set_cursor(0, { math.min(line, vim.api.nvim_buf_line_count(0)), 0 })
    vim.cmd("normal! ^zvzz")
  end
end

---Shows `buffer` in the current window, or in a new one if that is a terminal or a side panel.
---@param buffer integer
local function edit(buffer)
  if vim.bo.buftype ~= "" or not pcall(vim.api.nvim_win_set_buf, 0, buffer) then
    vim.cmd.sbuffer({ count = buffer })
  end
end

---Opens a tab with the baseline beside `buffer`. Closing either side closes both.
---@param buffer integer
---@param path string
---@param baseline string
---@param on_close fun()
local function compare(buffer, path, baseline, on_close)
  vim.cmd("tab sbuffer " .. buffer)
  local new = vim.api.nvim_get_current_win()
  local before = scratch(baseline)
  pcall(vim.api.nvim_buf_set_name, before, "baseline://" .. text.printable(path))
  vim.bo[before].filetype = vim.filetype.match({ filename = path, buf = before }) or vim.bo[buffer].filetype
  vim.keymap.set(
    "n",
    "q",
    "<Cmd>close<CR>",
    { buffer = before, nowait = true, desc = "jev-lens: close the diff" }
  )
  local old = vim.api.nvim_open_win(before, false, { split = "left", win = new })
  -- Lines that only the baseline has were removed, though Vim colours them as added.
  vim.api.nvim_set_option_value(
    "winhighlight",
    "DiffAdd:DiffDelete,DiffDelete:NonText",
    { win = old, scope = "local" }
  )
  for _, window in ipairs({ old, new }) do
    vim.api.nvim_win_call(window, vim.cmd.diffthis)
  end
  local group = vim.api.nvim_create_augroup("jev-lens.diff." .. new, {})
  vim.api.nvim_create_autocmd("WinClosed", {
    group = group,
    pattern = { tostring(old), tostring(new) },
    callback = function()
      vim.api.nvim_del_augroup_by_id(group)
      -- Otherwise the file would carry the diff's folds to the next window that shows it.
      vim.api.nvim_win_call(new, vim.cmd.diffoff)
      vim.schedule(function()
        for _, window in ipairs({ old, new }) do
          pcall(vim.api.nvim_win_close, window, false)
        end
        on_close()
      end)
    end,
  })
  vim.cmd("silent! normal! gg]c[c")
end

---The line worth seeing first.
---@param selection jevlens.Selection
---@param file? jevlens.File
---@return integer?
local function first_line(selection, file)
  local findings = vim.list_extend({ selection.target }, file and file.reasons or {})
  table.insert(findings, { line = file and verdicts.flagged_line(file) })
  vim.list_extend(findings, verdicts.debris(selection.verdict, selection.target.path))
  local first = vim.iter(findings):find(function(finding)
    return finding.line ~= nil
  end)
  return first and first.line
end

---@param selection jevlens.Selection
---@param on_close fun() Called when the person leaves Neovim's own diff.
function M.open(selection, on_close)
  local repo, path = selection.repo, assert(selection.target.path)
  local file, name = verdicts.file(selection.verdict, path), repos.file_name(repo, path)
  local line = first_line(selection, file)
  if vim.fn.isdirectory(name) == 1 then
    return notify.warn(("`%s` is a directory, so there is no diff to show"):format(path))
  end

  ---@param baseline? string Nil if the binary could not give it.
  ---@param lazydiff? table
  local function show(baseline, lazydiff)
    local buffer = load(name)
    if baseline and not lazydiff then
      compare(buffer, path, baseline, on_close)
    else
      edit(buffer)
    end
    if lazydiff then
      pcall(lazydiff.enable, buffer)
    end
    go_to(line)
  end

  if file and file.status == "A" then
    return show("")
  end
  binary.run(repo, "baseline", { "--", path }, function(baseline)
    local installed, lazydiff = pcall(require, "lazydiff")
    if not installed or vim.fn.filereadable(name) == 0 then
      return show(baseline)
    end
    -- lazydiff compares with HEAD, which would hide what the agent has committed.
    binary.spawn(
      { "git", "cat-file", "blob", "HEAD:" .. repos.unquote(path) },
      { cwd = repo.root },
      function(head)
        show(baseline, (head == baseline or not baseline) and lazydiff or nil)
      end
    )
  end)
end

return M
