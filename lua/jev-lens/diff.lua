-- Shows what changed in one file since the baseline.

local binary = require("jev-lens.binary")
local findings = require("jev-lens.findings")
local hunks = require("jev-lens.hunks")
local keymaps = require("jev-lens.keymaps")
local notify = require("jev-lens.notify")
local repos = require("jev-lens.repo")
local scope = require("jev-lens.scope")
local text = require("jev-lens.text")
local verdicts = require("jev-lens.verdict")

local M = {}

---@class jevlens.Diff
---@field repo jevlens.Repo
---@field path string
---@field old integer The baseline's window.
---@field new integer
---@field key? string Changes whenever the baseline's side would.
---@field on_close? fun()

---@type jevlens.Diff?
local open

---@param buffer integer
---@param content string
local function fill(buffer, content)
  local body = content:gsub("^\239\187\191", ""):gsub("\r\n", "\n"):gsub("\n$", "")
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(body, "\n", { plain = true }))
  vim.bo[buffer].modifiable = false
end

---A read-only buffer that goes when its window does.
---@param content string
---@return integer
local function scratch(content)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  fill(buffer, content)
  keymaps.attach(buffer)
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
function M.go_to(line)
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

---Shows a line of a file, with no diff.
---@param name string
---@param line integer
function M.visit(name, line)
  edit(load(name))
  M.go_to(line)
end

---The diff, if the cursor is in it.
---@return jevlens.Diff?
function M.current()
  local window = vim.api.nvim_get_current_win()
  return open and (window == open.old or window == open.new) and open or nil
end

---Otherwise the file would carry the diff's folds to the next window that shows it.
local function leave_diff_mode()
  vim.cmd("diffoff | setlocal winbar< foldtext<")
end

---Closes the diff without returning to the popup.
function M.close()
  local closing = open
  if not closing then
    return
  end
  open = nil
  findings.show_words(false)
  vim.api.nvim_del_augroup_by_name("jev-lens.diff")
  for _, window in ipairs({ closing.old, closing.new }) do
    if vim.api.nvim_win_is_valid(window) then
      vim.api.nvim_win_call(window, leave_diff_mode)
      pcall(vim.api.nvim_win_close, window, false)
    end
  end
end

---For 'foldtext': the diff's own folds also hold the hunks that the verdict folds.
---@return string
function M.fold_text()
  local parts = { text.count(vim.v.foldend - vim.v.foldstart + 1, "line") }
  for _, placed in ipairs(hunks.in_buffer(vim.api.nvim_get_current_buf())) do
    if placed.hunk.fold and placed.first <= vim.v.foldend and vim.v.foldstart <= placed.last then
      parts[#parts + 1] = placed.hunk.aside and text.printable(placed.hunk.aside)
    end
  end
  return "⋯ " .. table.concat(parts, " · ") .. " "
end

---The arguments of `baseline`. What is kept, folded or another turn's is on both sides.
---@param verdict jevlens.Verdict
---@param path string
---@return string[]
local function baseline_arguments(verdict, path)
  local args = vim.list_extend({ "--verdict", verdict.id }, scope.opens_folds and {} or { "--fold" })
  return vim.list_extend(args, scope.arguments({ "--", path }))
end

---@param verdict jevlens.Verdict
---@param file jevlens.File
---@return string
local function key_of(verdict, file)
  return vim.json.encode({ baseline_arguments(verdict, file.path), vim.tbl_map(scope.is_due, file.hunks) })
end

---@param diff jevlens.Diff
---@param verdict? jevlens.Verdict
---@param file? jevlens.File
local function label(diff, verdict, file)
  local keys = vim.tbl_map(function(hint)
    return ("%%#JevLensKey#%s %%#JevLensMuted#%s"):format(hint[1]:gsub("%%", "%%%%"), hint[2])
  end, keymaps.hints())
  local parts = { scope.only_last_turn and " before the last turn" or " baseline" }
  parts[#parts + 1] = verdict and file and text.count(verdict.summary.to_read, "line") .. " left in all"
    or "nothing is pending here"
  if
    file
    and not scope.opens_folds
    and vim.iter(file.hunks):any(function(hunk)
      return hunk.fold ~= nil
    end)
  then
    table.insert(parts, keymaps.name("folds") .. " unfolds")
  end
  local local_to = {
    [diff.old] = (table.concat(parts, " · "):gsub("%%", "%%%%")),
    [diff.new] = " " .. table.concat(keys, "  ") .. "%<",
  }
  for window, bar in pairs(local_to) do
    vim.api.nvim_set_option_value("winbar", bar, { win = window, scope = "local" })
  end
end

---@param diff jevlens.Diff
local function is_whole(diff)
  return vim.api.nvim_win_is_valid(diff.old) and vim.api.nvim_win_is_valid(diff.new)
end

---Takes what has been kept out of the open diff.
---@param repo? jevlens.Repo
---@param verdict? jevlens.Verdict
function M.update(repo, verdict)
  local diff = open
  if not diff or not is_whole(diff) or not vim.deep_equal(repo, diff.repo) then
    return
  end
  local file = verdict and verdicts.file(verdict, diff.path)
  local key = verdict and file and key_of(verdict, file)
  label(diff, verdict, file)
  if key == diff.key then
    return
  end
  diff.key = key
  ---@param baseline? string
  local function show(baseline)
    if baseline and is_whole(diff) and diff.key == key then
      fill(vim.api.nvim_win_get_buf(diff.old), baseline)
      vim.api.nvim_win_call(diff.new, function()
        vim.cmd("diffupdate | normal! zv")
      end)
    end
  end
  if verdict and file then
    binary.try(diff.repo.root, "baseline", baseline_arguments(verdict, diff.path), show)
  else
    show(
      table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(diff.new), 0, -1, false), "\n") .. "\n"
    )
  end
end

---Opens a tab with the baseline beside `buffer`. Closing either side closes both.
---@param buffer integer
---@param selection jevlens.Selection
---@param baseline string
---@param on_close? fun()
local function compare(buffer, selection, baseline, on_close)
  local path, verdict = assert(selection.target.path), selection.verdict
  M.close()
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
    vim.api.nvim_set_option_value(
      "foldtext",
      "v:lua.require'jev-lens.diff'.fold_text()",
      { win = window, scope = "local" }
    )
  end
  local file = verdicts.file(verdict, path)
  local diff = {
    repo = selection.repo,
    path = path,
    old = old,
    new = new,
    on_close = on_close,
    key = file and key_of(verdict, file),
  }
  open = diff
  label(diff, verdict, file)
  findings.show_words(true)
  vim.api.nvim_create_autocmd("WinClosed", {
    group = vim.api.nvim_create_augroup("jev-lens.diff", {}),
    pattern = { tostring(old), tostring(new) },
    once = true,
    callback = function()
      pcall(vim.api.nvim_win_call, new, leave_diff_mode)
      vim.schedule(function()
        if open == diff then
          M.close()
          if on_close then
            on_close()
          end
        end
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
  local places = vim.list_extend({ selection.target }, file and file.reasons or {})
  table.insert(places, { line = file and verdicts.flagged_line(file) })
  vim.list_extend(
    places,
    vim.tbl_filter(function(hunk)
      return scope.is_due(hunk) and not hunk.fold
    end, file and file.hunks or {})
  )
  vim.list_extend(places, verdicts.debris(selection.verdict, selection.target.path))
  local first = vim.iter(places):find(function(place)
    return place.line ~= nil
  end)
  return first and first.line
end

---@param selection jevlens.Selection
---@param on_close? fun() Called when the person leaves Neovim's own diff.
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
      compare(buffer, selection, baseline, on_close)
    else
      edit(buffer)
    end
    if lazydiff then
      pcall(lazydiff.enable, buffer)
    end
    M.go_to(line)
  end

  local is_all_open = file
    and vim.iter(file.hunks):all(function(hunk)
      return scope.is_due(hunk) and not hunk.fold
    end)
  if file and file.status == "A" and is_all_open then
    return show("")
  end
  binary.run(repo, "baseline", baseline_arguments(selection.verdict, path), function(baseline)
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
