-- The plugin's two speed targets. Exits with 1 if either is missed.
--
--   nvim --clean -l benches/nvim.lua

local ROUNDS = 31

local plugin = vim.fs.dirname(vim.fs.dirname(vim.fn.fnamemodify(arg[0], ":p")))
local start_editor = dofile(plugin .. "/tests/integration/nvim/embedded.lua")

local home = vim.fn.tempname()
vim.fn.mkdir(home .. "/project/.git", "p")
vim.uv.chdir(home .. "/project")
vim.env.JEV_LENS_DIR = home .. "/data"
local data = ("%s/data/repos/%s"):format(home, vim.fn.sha256(assert(vim.uv.cwd())):sub(1, 16))
vim.fn.mkdir(data, "p")

local function milliseconds()
  return vim.uv.hrtime() / 1e6
end

-- Timed inside the editor: loading the plugin with `setup()`, and what that puts off until
-- start-up has ended, which runs between the two marks.
local INIT = ([[
  local function mark(name)
    vim.api.nvim_create_autocmd("VimEnter", { callback = vim.schedule_wrap(function()
      vim.g[name] = vim.uv.hrtime() / 1e6
    end) })
  end
  vim.opt.runtimepath:prepend(%q)
  mark("before")
  local began = vim.uv.hrtime()
  vim.cmd.source(%q)
  require("jev-lens").setup({})
  vim.g.setup_ms = (vim.uv.hrtime() - began) / 1e6
  mark("after")
]]):format(plugin, plugin .. "/plugin/jev-lens.lua")
vim.fn.writefile(vim.split(INIT, "\n"), home .. "/init.lua")

local function verdict_with(count)
  local files = {}
  for index = 1, count do
    files[index] = {
      path = ("src/module_%d.rs"):format(index),
      attention = 0.9,
      flagged = true,
      kind = "behavior_change",
      reasons = { { code = "check_removed", line = 12, text = "a check was removed" } },
    }
  end
  local look = { verdict = "look", p_ok = 0.1 }
  return vim.json.encode({
    version = 1,
    id = "0123456789abcdef",
    look = look,
    summary = { files = count },
    files = files,
  })
end

---One fresh editor: how long it took to start, `setup()`'s part in that, and the popup's delay.
local function round(verdict)
  os.remove(data .. "/verdict.json")
  local began = milliseconds()
  local editor = start_editor({ "-u", home .. "/init.lua" }, 120, 40)
  local setup = editor.request("nvim_get_var", "setup_ms")
  local startup = milliseconds() - began
  vim.wait(100)
  local deferred = editor.request("nvim_eval", "g:after - g:before")
  vim.fn.writefile({ verdict }, data .. "/verdict.tmp")
  began = milliseconds()
  assert(os.rename(data .. "/verdict.tmp", data .. "/verdict.json"))
  local drawn = vim.wait(5000, function()
    return editor.screen():find("src/module_1.rs", 1, true) ~= nil
  end, 1)
  local popup = milliseconds() - began
  editor.stop()
  assert(drawn, "the popup did not open")
  return { startup = startup, setup = setup, deferred = deferred, popup = popup }
end

local function measure(files)
  local samples, verdict = { startup = {}, setup = {}, deferred = {}, popup = {} }, verdict_with(files)
  for _ = 1, ROUNDS do
    for name, value in pairs(round(verdict)) do
      table.insert(samples[name], value)
    end
  end
  vim.tbl_map(table.sort, samples)
  return samples
end

local function median(sorted)
  return sorted[math.ceil(#sorted / 2)]
end

local few, many = measure(5), measure(400)
local missed = false
io.write(("Neovim %s, %d rounds\n"):format(vim.version(), ROUNDS))
io.write(("%-28s %9s %9s %11s %9s\n"):format("", "median", "worst", "x start-up", "target"))
for _, row in ipairs({
  { "start-up, for scale", few.startup },
  { "setup()", few.setup, 2 },
  { "put off until after start-up", few.deferred },
  { "verdict to popup, 5 files", few.popup, 100 },
  { "verdict to popup, 400 files", many.popup, 100 },
}) do
  local name, sorted, target = unpack(row)
  local ratio = median(sorted) / median(few.startup)
  local goal = target and target .. " ms" or ""
  io.write(
    ("%-28s %6.2f ms %6.2f ms %11.2f %9s\n"):format(name, median(sorted), sorted[#sorted], ratio, goal)
  )
  missed = missed or (target ~= nil and median(sorted) >= target)
end
vim.cmd.cquit({ count = missed and 1 or 0 })
