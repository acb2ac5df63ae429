-- Takes the person to the agent's session.

local binary = require("jev-lens.binary")
local notify = require("jev-lens.notify")
local popup = require("jev-lens.popup")

local M = {}

---The terminal buffer that the process runs in, whichever plugin opened it.
---@param pid? integer
---@return integer?
local function terminal_of(pid)
  local terminals = {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    terminals[vim.b[buffer].terminal_job_pid or false] = buffer
  end
  while pid and pid > 1 and not terminals[pid] do
    local found, process = pcall(vim.api.nvim_get_proc, pid)
    pid = found and type(process) == "table" and process.ppid or nil
  end
  return terminals[pid]
end

---@param selection jevlens.Selection
function M.jump(selection)
  local session = selection.verdict.session
  local terminal = terminal_of(session.pid)
  if terminal then
    popup.close()
    local window = vim.fn.win_findbuf(terminal)[1]
    if window then
      vim.api.nvim_set_current_win(window)
    else
      vim.cmd.sbuffer({ count = terminal })
    end
  elseif session.tmux then
    binary.spawn({ "tmux", "switch-client", "-t", session.tmux }, {}, function(_, failure)
      if failure then
        notify.warn("cannot switch to the session's tmux pane: " .. failure)
      end
    end)
  else
    notify.info("the session is in neither tmux nor this Neovim")
  end
end

return M
