-- Starts a headless Neovim with the plugin, and attaches to it as its user interface.

---@class jevlens.test.Editor
---@field request fun(method: string, ...: any): any, string? Returns the result, or nil and the error.
---@field screen fun(): string What was drawn last.
---@field stop fun()

---Applies a redraw event to a grid of cells. See `:help ui-linegrid`.
local function draw(grid, event, args)
  if event == "grid_resize" or event == "grid_clear" then
    grid.columns, grid.rows = args[2] or grid.columns, args[3] or grid.rows
    for row = 1, grid.rows do
      grid[row] = vim.split((" "):rep(grid.columns), "")
    end
  elseif event == "grid_line" then
    local row, column = grid[args[2] + 1], args[3]
    for _, cell in ipairs(args[4]) do
      for _ = 1, cell[3] or 1 do
        column = column + 1
        row[column] = cell[1]
      end
    end
  elseif event == "grid_scroll" then
    local _, top, bottom, left, right, distance = unpack(args)
    local before = vim.deepcopy(grid)
    for row = math.max(top, top - distance) + 1, math.min(bottom, bottom - distance) do
      for column = left + 1, right do
        grid[row][column] = before[row + distance][column]
      end
    end
  elseif event == "flush" then
    local lines = {}
    for row = 1, grid.rows do
      lines[row] = table.concat(grid[row]):gsub(" +$", "")
    end
    grid.screen = table.concat(lines, "\n")
  end
end

---@param args string[] For `nvim`.
---@param columns integer
---@param rows integer
---@return jevlens.test.Editor
return function(args, columns, rows)
  local grid, replies, requests = { rows = 0, screen = "" }, {}, 0
  local ignore = function() end
  local unpacker = vim.mpack.Unpacker({ ext = { [0] = ignore, [1] = ignore, [2] = ignore } })

  local function receive(_, data)
    local position = 1
    while data and position <= #data do
      local message
      message, position = unpacker(data, position)
      if message and message[1] == 1 then
        replies[message[2]] = message
      elseif message and message[2] == "redraw" then
        for _, batch in ipairs(message[3]) do
          for index = 2, #batch do
            draw(grid, batch[1], batch[index])
          end
        end
      end
    end
  end

  local argv = vim.list_extend({ vim.v.progpath, "--embed", "--clean", "-n" }, args)
  local process = vim.system(argv, { stdin = true, stdout = receive })

  local function request(method, ...)
    requests = requests + 1
    local id = requests
    process:write(vim.mpack.encode({ 0, id, method, { ... } }))
    local answered = vim.wait(30000, function()
      return replies[id] ~= nil
    end, 1)
    if not answered then
      return nil, "no reply to " .. method
    end
    local failure, result = replies[id][3], replies[id][4]
    return result, failure ~= vim.NIL and failure[2] or nil
  end

  request("nvim_ui_attach", columns, rows, { ext_linegrid = true })
  return {
    request = request,
    screen = function()
      return grid.screen
    end,
    stop = function()
      process:kill(9)
      process:wait()
    end,
  }
end
