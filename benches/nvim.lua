-- The plugin's two speed targets. Exits with 1 if either is missed.
--
--   nvim --clean -l benches/nvim.lua [BINARY]

local ROUNDS = 31

local plugin = vim.fs.dirname(vim.fs.dirname(vim.fn.fnamemodify(arg[0], ":p")))
local start_editor = dofile(plugin .. "/tests/integration/nvim/embedded.lua")

local binary = vim.fn.exepath(arg[1] or "jev-lens")
assert(binary ~= "", "name the jev-lens binary, or put it on PATH")
binary = vim.fn.fnamemodify(binary, ":p")

local home = vim.fn.tempname()
vim.fn.mkdir(home .. "/project/src", "p")
vim.uv.chdir(home .. "/project")
vim.env.HOME, vim.env.XDG_CONFIG_HOME = home, home
vim.env.JEV_LENS_DIR, vim.env.JEV_LENS_JUDGE = home .. "/data", "local"

local function run(...)
  local result = vim.system({ ... }):wait()
  assert(result.code == 0, result.stderr)
  return result.stdout
end

run("git", "init", "-q")
local data = vim.json.decode(run(binary, "paths", "--json")).data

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
  require("jev-lens").setup({ cmd = %q })
  vim.g.setup_ms = (vim.uv.hrtime() - began) / 1e6
  mark("after")
]]):format(plugin, plugin .. "/plugin/jev-lens.lua", binary)
vim.fn.writefile(vim.split(INIT, "\n"), home .. "/init.lua")

---The lines of the binary's own verdict on `count` files, each flagged for a reason.
local function verdict_with(count)
  for index = 1, count do
    local conflict = { "<<<<<<< HEAD", "a = " .. index, "=======", "a = 0", ">>>>>>> side" }
    vim.fn.writefile(conflict, ("src/module_%d.py"):format(index))
  end
  run(binary, "judge", "--force")
  local lines = vim.fn.readfile(data .. "/verdict.json")
  -- With no journal, nothing writes the verdict before the round does.
  vim.fn.delete(data, "rf")
  vim.fn.mkdir(data, "p")
  return lines
end

---One fresh editor: how long it took to start, `setup()`'s part in that, and the popup's delay.
local function round(verdict)
  os.remove(data .. "/verdict.json")
  local began = milliseconds()
  local editor = start_editor({ "-u", home .. "/init.lua" }, 120, 40)
  local setup = editor.request("nvim_get_var", "setup_ms")
  local startup = milliseconds() - began
  vim.wait(100)
  vim.wait(5000, function()
    return editor.request("nvim_exec_lua", "return require('jev-lens.lens').is_ready()", {})
  end, 10)
  local deferred = editor.request("nvim_eval", "g:after - g:before")
  vim.fn.writefile(verdict, data .. "/verdict.tmp")
  began = milliseconds()
  assert(os.rename(data .. "/verdict.tmp", data .. "/verdict.json"))
  local drawn = vim.wait(5000, function()
    return editor.screen():find("● src/module_", 1, true) ~= nil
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
