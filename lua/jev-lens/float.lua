-- A window with text to read, and perhaps a question on it.

local config = require("jev-lens.config")
local text = require("jev-lens.text")

local M = {}

local MAX_WIDTH = 110

---@class jevlens.Question
---@field verb string What `y` does.
---@field on_yes fun()

---@param title string
---@param body string
---@param question? jevlens.Question
function M.open(title, body, question)
  local lines = vim.tbl_map(text.printable, vim.split(body, "\n", { plain = true, trimempty = true }))
  local footer = question and (" y %s, q cancels "):format(question.verb) or " q closes "
  title = " " .. text.printable(title) .. " "
  local width = math.max(text.width(title), #footer)
  for _, line in ipairs(lines) do
    width = math.max(width, text.width(line))
  end
  width = math.max(math.min(width, MAX_WIDTH, vim.o.columns - 4), 1)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].bufhidden, vim.bo[buffer].modifiable = "wipe", false
  local border = config.options.float.border
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = "editor",
    row = 0,
    col = 0,
    width = width,
    height = 1,
    style = "minimal",
    -- The question is in the frame.
    border = border == "none" and "single" or border --[[@as string[] ]],
    title = title,
    footer = footer,
    footer_pos = "right",
  })
  for name, value in pairs({
    diff = false,
    scrollbind = false,
    cursorbind = false,
    foldenable = false,
    winbar = "",
    wrap = true,
    linebreak = true,
  }) do
    vim.api.nvim_set_option_value(name, value, { win = window, scope = "local" })
  end
  local room = math.max(vim.o.lines - vim.o.cmdheight - 3, 1)
  local height = math.min(vim.api.nvim_win_text_height(window, {}).all, room)
  vim.api.nvim_win_set_config(window, {
    relative = "editor",
    row = math.floor((room - height) / 2),
    col = math.floor((vim.o.columns - width - 2) / 2),
    height = height,
  })
  vim.fn.matchadd("JevLensAdded", [[^ \{6}+ .*]])
  vim.fn.matchadd("JevLensRemoved", [[^ *\d\+ -\( .*\)\?$]])

  local function close()
    pcall(vim.api.nvim_win_close, window, true)
  end
  for _, key in ipairs({ "q", "n", "<Esc>" }) do
    vim.keymap.set("n", key, close, { buffer = buffer, nowait = true })
  end
  if question then
    vim.keymap.set("n", "y", function()
      close()
      question.on_yes()
    end, { buffer = buffer, nowait = true })
  end
  vim.api.nvim_create_autocmd("WinLeave", { buffer = buffer, callback = vim.schedule_wrap(close) })
end

return M
