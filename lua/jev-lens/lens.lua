-- Follows the verdict of the current repository and keeps the editor in step with it.
--
-- To *announce* a verdict is to open the popup or print its line. That happens once for each
-- verdict, and again when its findings get worse.
--
-- This runs at every start, so the modules that show a verdict load only once there is one.

local config = require("jev-lens.config")
local highlights = require("jev-lens.highlights")
local idle = require("jev-lens.idle")
local repos = require("jev-lens.repo")
local store = require("jev-lens.store")
local watch = require("jev-lens.watch")

local M = {}

---How long a verdict may stay unreadable, as while it is being written, before that is reported.
local SETTLE_MS = 300

---@type jevlens.Repo?
local repo

---@type jevlens.Reading
local reading = {}

---@type jevlens.Repo?
local read_from

---@type fun()?
local stop_watching

---For each repository, the verdict that was last announced.
---@type table<string, string>
local announced = {}

---Set while the person's own request for a verdict runs. Its end announces the result.
local expecting = false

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
      require("jev-lens.notify").warn(problem)
    end
  end, SETTLE_MS)
end

---Reads the verdict again.
---@param silent? boolean Take it as announced.
local function refresh(silent)
  local previous, previous_repo = reading, read_from
  reading, read_from = repo and store.read(repo) or {}, repo
  -- Hooks rewrite state.json at every edit of the agent's, which leaves the verdict as it was.
  local moved = reading.verdict and repo ~= previous_repo
  if moved or not vim.deep_equal(reading, previous) then
    require("jev-lens.present").update(repo, reading.verdict)
    if reading.problem then
      report_if_lasting(reading.problem)
    end
  end
  if not expecting and take_news() and not silent then
    require("jev-lens.present").announce()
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
    repo = current
    stop_watching = repo and watch.start(repo.data, config.options.poll_ms, refresh)
  end
  refresh(silent)
end

---Requests for a recheck since the running one began, its own included.
local rechecks = 0

---Has the binary look at the repository again, which rewrites a verdict that edits have made stale
---or that a commit has settled. Nobody asked for this, so a failure is not worth a message.
function M.recheck()
  if not repo or not reading.verdict then
    return
  end
  rechecks = rechecks + 1
  if rechecks == 1 then
    require("jev-lens.binary").try(repo, "show", {}, function()
      local outdated = rechecks > 1
      rechecks = 0
      if outdated then
        M.recheck()
      end
    end)
  end
end

function M.start()
  for _, problem in ipairs(config.problems) do
    require("jev-lens.notify").warn(problem)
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
    if reading.verdict then
      require("jev-lens.findings").diagnose(repo, reading.verdict)
    end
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
      require("jev-lens.present").announce()
    end
    return next(reading) ~= nil
  end
end

return M
