-- Waits for a moment when a window can take the focus without catching keys meant for another.

local M = {}

---How long after a key press the next one is still expected.
local PAUSE_MS = 300

local RETRY_MS = 50

local last_key = -PAUSE_MS

---@type fun()?
local waiting

function M.listen()
  vim.on_key(function(_, typed)
    if typed and typed ~= "" then
      last_key = vim.uv.now()
    end
  end, vim.api.nvim_create_namespace("jev-lens.idle"))
end

local function is_idle()
  local state = vim.api.nvim_get_mode()
  return (state.mode == "n" or state.mode == "nt")
    and not state.blocking
    and vim.fn.getcmdwintype() == ""
    and vim.fn.reg_recording() == ""
    and vim.uv.now() - last_key >= PAUSE_MS
end

local function attempt()
  if waiting and is_idle() then
    local callback = waiting
    waiting = nil
    callback()
  elseif waiting then
    vim.defer_fn(attempt, RETRY_MS)
  end
end

---Calls `callback` now or at the next pause in normal mode, in place of any that still waits.
---@param callback fun()
function M.run(callback)
  local retrying = waiting ~= nil
  waiting = callback
  if not retrying then
    attempt()
  end
end

return M
