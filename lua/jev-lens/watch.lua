-- Watches a directory, which need not exist yet, with a timer for file systems that send no events.

local M = {}

---`dir`, or the nearest directory above it that exists.
---@param dir string
---@return string path
---@return string identity Differs once the directory has been replaced.
local function nearest(dir)
  for path in vim.fs.parents(dir .. "/file") do
    local stat = vim.uv.fs_stat(path)
    if stat then
      return path, table.concat({ path, stat.ino, stat.birthtime.sec, stat.birthtime.nsec }, ":")
    end
  end
  return dir, ""
end

---Calls `on_change` on the main loop whenever something in `dir` may have changed.
---@param dir string
---@param poll_ms integer
---@param on_change fun()
---@return fun() stop
function M.start(dir, poll_ms, on_change)
  local events, timer = assert(vim.uv.new_fs_event()), assert(vim.uv.new_timer())
  local watched, queued = nil, false
  local wake

  local function aim()
    local path, identity = nearest(dir)
    if identity ~= watched then
      watched = identity
      events:stop()
      -- If this fails, as it does when the system is out of watches, the timer is enough.
      events:start(path, {}, wake)
      -- A deeper directory may have appeared before the watch began.
      aim()
    end
  end

  function wake()
    if queued then
      return
    end
    queued = true
    vim.schedule(function()
      queued = false
      if not timer:is_closing() then
        aim()
        on_change()
      end
    end)
  end

  aim()
  timer:start(math.ceil(poll_ms), math.ceil(poll_ms), wake)
  return function()
    events:close()
    timer:close()
  end
end

return M
