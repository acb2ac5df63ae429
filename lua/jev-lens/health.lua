-- `:checkhealth jev-lens`.

local binary = require("jev-lens.binary")
local config = require("jev-lens.config")
local repos = require("jev-lens.repo")
local store = require("jev-lens.store")
local text = require("jev-lens.text")
local wording = require("jev-lens.wording")

local M = {}

local function check_setup()
  if vim.fn.exists("#jev-lens") == 1 then
    vim.health.ok("setup() has run")
  else
    vim.health.warn("setup() has not run, so no verdict is announced", 'Call require("jev-lens").setup()')
  end
  for _, problem in ipairs(config.problems) do
    vim.health.error(problem, "See :help jev-lens-options")
  end
end

local function check_binary()
  local argv = vim.list_extend(binary.command(), { "--version" })
  local started, process = pcall(vim.system, argv, { text = true })
  local result = started and process:wait(5000)
  if result and result.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(result.stdout or ""), vim.fn.exepath(argv[1])))
    vim.health.info("`jev-lens doctor` checks the key and the agents' hooks")
  else
    vim.health.error(
      ("cannot run `%s`"):format(table.concat(argv, " ")),
      "Install jev-lens, or set `cmd` in setup()"
    )
  end
end

local function check_repository()
  local repo = repos.current()
  if not repo then
    return vim.health.info("the working directory is not in a git repository")
  end
  vim.health.info(text.printable(("the verdicts of %s are read from %s"):format(repo.root, repo.data)))
  local reading = store.read(repo)
  if reading.problem then
    vim.health.error(reading.problem)
  elseif reading.verdict then
    vim.health.ok("pending: " .. text.printable((wording.line(reading.verdict))))
  elseif vim.uv.fs_stat(repo.data) then
    vim.health.ok("nothing is pending")
  else
    vim.health.warn("jev-lens has not run in this repository", {
      "Run `jev-lens setup` and start an agent here, or run :JevLens judge",
      "If the binary keeps its data elsewhere, set `data_dir` in setup()",
    })
  end
end

function M.check()
  vim.health.start("jev-lens")
  check_setup()
  check_binary()
  check_repository()
  if pcall(require, "lazydiff") then
    vim.health.info("diffs open in lazydiff when the baseline is HEAD")
  else
    vim.health.info("lazydiff is not installed, so diffs open in Neovim's diff mode")
  end
end

return M
