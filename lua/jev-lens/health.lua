-- `:checkhealth jev-lens`.

local binary = require("jev-lens.binary")
local config = require("jev-lens.config")
local repos = require("jev-lens.repo")
local store = require("jev-lens.store")
local text = require("jev-lens.text")

local M = {}

local PATIENCE_MS = 5000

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

---@return boolean runs
local function check_binary()
  local argv = vim.list_extend(binary.command(), { "--version" })
  local started, process = pcall(vim.system, argv, { text = true })
  local result = started and process:wait(PATIENCE_MS)
  if result and result.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(result.stdout or ""), vim.fn.exepath(argv[1])))
    vim.health.info("`jev-lens doctor` checks the key and the agents' hooks")
  else
    vim.health.error(
      ("cannot run `%s`"):format(table.concat(argv, " ")),
      "Install jev-lens, or set `cmd` in setup()"
    )
  end
  return result and result.code == 0 or false
end

local function check_repository()
  local answer
  repos.find(repos.directory(), function(repo, problem)
    answer = { repo = repo, problem = problem }
  end)
  vim.wait(PATIENCE_MS, function()
    return answer ~= nil
  end, 10)
  local repo = answer and answer.repo
  if not answer or answer.problem then
    return vim.health.error(answer and answer.problem or "`jev-lens paths` does not answer")
  elseif not repo then
    return vim.health.info("no git repository was found here")
  end
  vim.health.info(text.printable(("the verdicts of %s are read from %s"):format(repo.root, repo.data)))
  local reading = store.read(repo)
  if reading.problem then
    vim.health.error(reading.problem)
  elseif reading.verdict then
    vim.health.ok("pending: " .. text.printable(reading.verdict.headline))
  elseif vim.uv.fs_stat(repo.data) then
    vim.health.ok("nothing is pending")
  else
    vim.health.warn("jev-lens has not run in this repository", {
      "Run `jev-lens setup` and start an agent here, or run :JevLens judge",
      "If only your agent's environment has JEV_LENS_DIR, set `dir` in jev-lens's config instead",
    })
  end
end

function M.check()
  vim.health.start("jev-lens")
  check_setup()
  if check_binary() then
    check_repository()
  end
  if pcall(require, "lazydiff") then
    vim.health.info("diffs open in lazydiff when the baseline is HEAD")
  else
    vim.health.info("lazydiff is not installed, so diffs open in Neovim's diff mode")
  end
end

return M
