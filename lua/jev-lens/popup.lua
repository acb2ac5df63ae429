-- The floating window: drawing it, moving in it, and passing its keys on.

local config = require("jev-lens.config")
local highlights = require("jev-lens.highlights")
local layout = require("jev-lens.layout")

local M = {}

local namespace = vim.api.nvim_create_namespace("jev-lens.popup")

---What a key is given: the verdict on screen and the row under the cursor.
---@class jevlens.Selection
---@field repo jevlens.Repo
---@field verdict jevlens.Verdict
---@field target jevlens.Target

---The actions that have keys, in the order of their hints. Those without a hint are in the help.
local HINTS = {
  { "lazydiff", "diff" },
  { "strip", "strip" },
  { "file_reviewed", "file done" },
  { "revert", "revert" },
  { "reviewed", "all reviewed" },
  { "turn", "this turn" },
  { "explain", "explain" },
  { "send", "tell agent" },
  { "wrong", "misjudged" },
  { "jump", "session" },
  { "judge", "re-judge" },
  { "close", "dismiss" },
}

---Keys that work beside the configured ones.
local ALIASES = { ["<CR>"] = "lazydiff", ["<Esc>"] = "close" }

---@type { window: integer, buffer: integer, repo: jevlens.Repo, verdict: jevlens.Verdict, rows: jevlens.Row[] }?
local shown

---@type string?
local busy

---@return boolean
function M.is_open()
  return shown ~= nil
end

function M.close()
  local closing = shown
  shown = nil
  if closing and vim.api.nvim_win_is_valid(closing.window) then
    vim.api.nvim_win_close(closing.window, true)
  end
end

local function hints()
  local listed = { { "Tab", "next" } }
  for _, hint in ipairs(HINTS) do
    local key = config.options.keys[hint[1]]
    listed[#listed + 1] = key and { key, hint[2] } or nil
  end
  return listed
end

local function window_width()
  local wanted = config.options.float.width
  wanted = wanted <= 1 and math.min(math.max(vim.o.columns * wanted, 84), 120) or wanted
  return math.max(math.floor(math.min(wanted, vim.o.columns - 2)), 1)
end

---@param width integer
---@param rows integer
---@return vim.api.keyset.win_config
local function window_config(width, rows)
  local room = math.max(vim.o.lines - vim.o.cmdheight - 3, 1)
  local height, border = math.min(rows, room), config.options.float.border
  local framed = border ~= "none"
  -- The keys are the last rows, so when those are out of sight the frame shows the first of them.
  local footer = rows > room and layout.keys(hints(), width)[1].chunks or ""
  return {
    relative = "editor",
    width = width,
    height = height,
    row = math.floor((room - height) / 2),
    col = math.floor((vim.o.columns - width - 2) / 2),
    border = border --[[@as string[] ]],
    title = framed and { { " jev-lens ", "FloatBorder" } } or nil,
    footer = framed and footer or nil,
  }
end

---@param buffer integer
---@param rows jevlens.Row[]
local function fill(buffer, rows)
  local lines, marks = {}, {}
  for index, row in ipairs(rows) do
    local line = ""
    for _, chunk in ipairs(row.chunks) do
      if chunk[2] then
        table.insert(marks, { index - 1, #line, { end_col = #line + #chunk[1], hl_group = chunk[2] } })
      end
      line = line .. chunk[1]
    end
    lines[index] = line
  end
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  for _, mark in ipairs(marks) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, unpack(mark))
  end
end

---The row for `target`, else for its file, else for the first file, else the header.
---@param rows jevlens.Row[]
---@param target? jevlens.Target
---@return integer
local function row_of(rows, target)
  local same_file, first_file
  for index, row in ipairs(rows) do
    if target and vim.deep_equal(row.target, target) then
      return index
    elseif row.target and row.target.path and not row.target.topic then
      first_file = first_file or index
      same_file = same_file or (target and row.target.path == target.path and index or nil)
    end
  end
  return same_file or first_file or 1
end

---@return jevlens.Target?
local function target_under_cursor()
  return shown and shown.rows[vim.api.nvim_win_get_cursor(shown.window)[1]].target
end

---Moves to the next or the previous target, round the ends.
---@param step 1|-1
local function move(step)
  local view = assert(shown)
  local from, start = target_under_cursor(), vim.api.nvim_win_get_cursor(view.window)[1]
  for distance = 1, #view.rows do
    local index = (start - 1 + step * distance) % #view.rows + 1
    local target = view.rows[index].target
    if target and target ~= from then
      return vim.api.nvim_win_set_cursor(view.window, { index, 0 })
    end
  end
end

---@param buffer integer
local function map_keys(buffer)
  local function map(key, callback, description)
    vim.keymap.set("n", key, callback, { buffer = buffer, nowait = true, desc = "jev-lens: " .. description })
  end
  local function map_action(key, action)
    map(key, function()
      local view = assert(shown)
      -- The actions open and close this window, so they cannot be loaded before it.
      local handler = require("jev-lens.actions").keys[action]
      handler({ repo = view.repo, verdict = view.verdict, target = target_under_cursor() or {} })
    end, action)
  end
  for key, step in pairs({ ["<Tab>"] = 1, ["<C-n>"] = 1, ["<S-Tab>"] = -1, ["<C-p>"] = -1 }) do
    map(key, function()
      move(step)
    end, step == 1 and "next row" or "previous row")
  end
  for key, action in pairs(ALIASES) do
    map_action(key, action)
  end
  for action, key in pairs(config.options.keys) do
    if key then
      map_action(key, action)
    end
  end
end

---Draws `verdict` if the popup is open, keeping the cursor on what it was on.
---@param verdict jevlens.Verdict
---@param target? jevlens.Target
function M.update(verdict, target)
  if not shown then
    return
  end
  target = target or target_under_cursor()
  local width = window_width()
  shown.verdict, shown.rows = verdict, layout.rows(verdict, width, hints(), busy)
  fill(shown.buffer, shown.rows)
  vim.api.nvim_win_set_config(shown.window, window_config(width, #shown.rows))
  vim.api.nvim_win_set_cursor(shown.window, { row_of(shown.rows, target), 0 })
end

local function redraw()
  if shown then
    M.update(shown.verdict)
  end
end

---Shows in the header what is running, until called with nil.
---@param activity? string
function M.set_busy(activity)
  busy = activity
  redraw()
end

---@param repo jevlens.Repo
---@param verdict jevlens.Verdict
---@param target? jevlens.Target Where to put the cursor.
function M.open(repo, verdict, target)
  if shown then
    return M.update(verdict, target)
  end
  highlights.define()
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  local options = vim.tbl_extend("force", window_config(window_width(), 1), { style = "minimal" })
  local window = vim.api.nvim_open_win(buffer, true, options)
  for name, value in pairs({ cursorline = true, wrap = false, foldenable = false, winfixbuf = true }) do
    vim.api.nvim_set_option_value(name, value, { win = window, scope = "local" })
  end
  shown = { window = window, buffer = buffer, repo = repo, verdict = verdict, rows = { { chunks = {} } } }
  M.update(verdict, target)
  map_keys(buffer)
  vim.bo[buffer].filetype = "jev-lens"

  local group = vim.api.nvim_create_augroup("jev-lens.popup", {})
  vim.api.nvim_create_autocmd("VimResized", { group = group, callback = redraw })
  vim.api.nvim_create_autocmd({ "WinLeave", "BufUnload" }, {
    group = group,
    buffer = buffer,
    callback = function()
      shown = nil
      -- Windows cannot be closed while Neovim is moving between them.
      vim.schedule(function()
        pcall(vim.api.nvim_win_close, window, true)
      end)
    end,
  })
end

return M
