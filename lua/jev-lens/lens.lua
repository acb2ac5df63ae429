-- Follows the verdict of the current repository and keeps the editor in step with it.
--
-- To *announce* a verdict is to open the popup or print its line. That happens once for each
-- verdict, and again when its findings get worse.

local binary = require("jev-lens.binary")
local config = require("jev-lens.config")
local findings = require("jev-lens.findings")
local highlights = require("jev-lens.highlights")
local idle = require("jev-lens.idle")
local notify = require("jev-lens.notify")
local popup = require("jev-lens.popup")
local repos = require("jev-lens.repo")
local route = require("jev-lens.route")
local store = require("jev-lens.store")
local watch = require("jev-lens.watch")
local wording = require("jev-lens.wording")

local M = {}

---How long a verdict may stay unreadable, as while it is being written, before that is reported.
local SETTLE_MS = 300

---@type jevlens.Repo?
local repo

---@type jevlens.Reading
local reading = {}

---@type fun()?
local stop_watching

---For each repository, the verdict that was last announced.
---@type table<string, string>
local announced = {}

---Set while the person's own request for a verdict runs. Its end announces the result.
local expecting = false

---@param verdict jevlens.Verdict
local function say(verdict)
  local line, level = wording.line(verdict)
  notify.say(line, level, true)
end

---Neovim was started by git, for a message that the popup would be in the way of.
local function is_editing_for_git()
  return vim.bo.filetype == "gitcommit" or vim.bo.filetype == "gitrebase"
end

---@param verdict jevlens.Verdict
local function announce(verdict)
  idle.cancel()
  if not route.interrupts(verdict) or is_editing_for_git() then
    return say(verdict)
  end
  -- Someone who is talking to the agent in a terminal buffer may stay there for long.
  if vim.api.nvim_get_mode().mode == "t" then
    say(verdict)
  end
  idle.run(function()
    if repo and reading.verdict then
      popup.open(repo, reading.verdict)
    end
  end)
end

---Whether the pending verdict is news. From then on it is not.
local function take_news()
  local verdict = reading.verdict
  if not repo or not verdict then
    return false
  end
  local key = ("%s:%s"):format(verdict.id, verdict.alert_revision)
  local news = announced[repo.root] ~= key
  announced[repo.root] = key
  return news
end

---@param problem string
local function report_if_lasting(problem)
  vim.defer_fn(function()
    if repo and reading.problem == problem and announced[repo.root] ~= problem then
      announced[repo.root] = problem
      notify.warn(problem)
    end
  end, SETTLE_MS)
end

local function render()
  if reading.verdict then
    popup.update(reading.verdict)
  else
    idle.cancel()
    popup.close()
  end
  findings.publish(repo, reading.verdict)
  vim.cmd.redrawstatus({ bang = true })
  vim.api.nvim_exec_autocmds("User", { pattern = "JevLensChanged", modeline = false })
end

---Reads the verdict again.
---@param silent? boolean Take it as announced.
local function refresh(silent)
  local previous = reading
  reading = repo and store.read(repo) or {}
  -- Hooks rewrite state.json at every edit of the agent's, which leaves the verdict as it was.
  if reading ~= previous and not vim.deep_equal(reading, previous) then
    render()
    if reading.problem then
      report_if_lasting(reading.problem)
    end
  end
  if not expecting and take_news() and not silent then
    announce(assert(reading.verdict))
  end
end

---Turns to the repository of the working directory.
---@param silent? boolean
local function follow(silent)
  local current = repos.current()
  if not vim.deep_equal(current, repo) then
    if stop_watching then
      stop_watching()
    end
    popup.close()
    repo = current
    stop_watching = repo and watch.start(repo.data, config.options.poll_ms, refresh)
  end
  refresh(silent)
end

local rechecking = false

---Has the binary look at the repository again, which rewrites a verdict that edits have made stale
---or that a commit has settled. Nobody asked for this, so a failure is not worth a message.
function M.recheck()
  if repo and reading.verdict and not rechecking then
    rechecking = true
    binary.try(repo, "show", {}, function()
      rechecking = false
    end)
  end
end

function M.start()
  for _, problem in ipairs(config.problems) do
    notify.warn(problem)
  end
  highlights.define()
  idle.listen()
  local group = vim.api.nvim_create_augroup("jev-lens", {})
  local function on(event, callback)
    vim.api.nvim_create_autocmd(event, { group = group, callback = vim.schedule_wrap(callback) })
  end
  on("DirChanged", function()
    follow(not config.options.on_startup and not vim.deep_equal(repos.current(), repo))
  end)
  on("ColorScheme", highlights.define)
  on("BufReadPost", function()
    findings.diagnose(repo, reading.verdict)
  end)
  on({ "BufWritePost", "FocusGained" }, M.recheck)
  -- A second `setup()` may have changed how to watch.
  repo = nil
  follow(not config.options.on_startup)
  M.recheck()
end

---The repository and its verdict as they are now, for a request of the person's.
---@return jevlens.Repo?
---@return jevlens.Reading
function M.current()
  follow(true)
  return repo, reading
end

---Holds announcements back until the returned function is called, which then announces whatever
---is pending, news or not, and tells whether there was anything.
---@return fun(succeeded: boolean): boolean
function M.expect_verdict()
  expecting = true
  return function(succeeded)
    expecting = false
    refresh(succeeded)
    if succeeded and reading.verdict then
      announce(reading.verdict)
    end
    return next(reading) ~= nil
  end
end

return M
