-- Follows the verdict of the current repository and keeps the editor in step with it.
--
-- To *announce* a verdict is to open the popup or print its line. That happens once for each
-- edition of it.
--
-- This runs at every start, so the modules that show a verdict load only once there is one.

local binary = require("jev-lens.binary")
local config = require("jev-lens.config")
local highlights = require("jev-lens.highlights")
local idle = require("jev-lens.idle")
local repos = require("jev-lens.repo")
local store = require("jev-lens.store")
local watch = require("jev-lens.watch")

local M = {}

---How long a verdict may stay unreadable or absent, as while it is being written, before that counts.
local SETTLE_MS = 300

local RETRY_MS = 50

---@type jevlens.Repo?
local repo

---The directory that `repo` was found for, and the one that the binary was last asked about.
---@type string?, string?
local found_for, asked_for

---Why the binary could not say which repository this is.
---@type string?
local failure

---@type jevlens.Reading
local reading = {}

---@type jevlens.Repo?
local read_from

---@type fun()?
local stop_watching

---For each repository, the edition that was last announced.
---@type table<string, string>
local announced = {}

---Set while the person's own request for a verdict runs. Its end announces the result.
local expecting = false

---The problem that was last reported, while it lasts.
---@type string?
local reported

---The unlabelled edition that the binary was last asked to rewrite, and whether it is still at it.
---@type string?, boolean?
local rewritten, rewriting

---When the file of the verdict on screen was first missed.
---@type number?
local missed_at

---Whether the pending verdict is news. From then on it is not.
local function take_news()
  local edition = reading.verdict and require("jev-lens.verdict").edition(reading.verdict)
  if not repo or not edition then
    return false
  end
  local news = announced[repo.root] ~= edition
  announced[repo.root] = edition
  return news
end

---@param problem? string
local function report(problem)
  if problem and problem ~= reported then
    reported = problem
    require("jev-lens.notify").warn(problem)
  end
end

---@return jevlens.Reading
local function read()
  return repo and store.read(repo) or { problem = failure }
end

---@type fun(silent?: boolean)
local refresh

---Any command of the binary writes the verdict of an earlier release again, with labels.
---@param root string
---@param edition string
local function rewrite(root, edition)
  rewritten, rewriting = edition, true
  binary.try(root, "show", { "--json" }, function(_, refusal)
    rewriting = false
    refresh()
    if reading.unlabelled then
      report(refusal or reading.problem)
    end
  end)
end

---The binary may remove the file for a moment in mid-turn, which must not close the popup.
---@param now jevlens.Reading
local function may_come_back(now)
  if not (now.absent and reading.verdict and repo == read_from) then
    missed_at = nil
    return false
  end
  missed_at = missed_at or vim.uv.now()
  return vim.uv.now() - missed_at < SETTLE_MS
end

---Reads the verdict again.
---@param silent? boolean Take it as announced.
function refresh(silent)
  local now = read()
  if not silent and may_come_back(now) then
    vim.defer_fn(refresh, SETTLE_MS)
    return
  end
  local previous, previous_repo = reading, read_from
  reading, read_from = now, repo
  if repo and now.unlabelled and now.unlabelled ~= rewritten then
    announced[repo.root] = silent and now.unlabelled or announced[repo.root]
    rewrite(repo.root, now.unlabelled)
  end
  -- Hooks rewrite state.json at every edit of the agent's, which leaves the verdict as it was.
  local moved = now.verdict and repo ~= previous_repo
  if moved or not vim.deep_equal(now.verdict, previous.verdict) or now.problem ~= previous.problem then
    require("jev-lens.present").update(repo, now.verdict)
  end
  if now.notes_id ~= previous.notes_id then
    require("jev-lens.notes").update(repo)
  end
  if not now.problem then
    reported = nil
  elseif now.problem ~= previous.problem and not rewriting then
    vim.defer_fn(function()
      report(reading.problem == now.problem and now.problem or nil)
    end, SETTLE_MS)
  end
  if not expecting and take_news() and not silent then
    require("jev-lens.present").announce()
  end
end

---Turns to the repository of the current buffer, once the binary has said which that is.
---@param quietly boolean Take the verdict of a repository that this turns to as announced.
---@param on_done? fun()
local function follow(quietly, on_done)
  local dir = repos.directory()
  asked_for = dir
  repos.find(dir, function(found, problem)
    if dir ~= repos.directory() then
      return follow(quietly, on_done)
    end
    -- A binary that has gone, as during an upgrade, does not take the verdict with it.
    if problem and repo and dir == found_for then
      found = repo
    end
    local turned = not vim.deep_equal(found, repo)
    found_for, failure = dir, problem
    if turned then
      if stop_watching then
        stop_watching()
      end
      repo = found
      stop_watching = repo and watch.start(repo.data, config.options.poll_ms, refresh)
    end
    refresh(quietly and turned)
    if on_done then
      on_done()
    end
  end)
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
    binary.try(repo.root, "show", {}, function()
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
  local quietly = not config.options.on_startup
  on({ "DirChanged", "BufEnter" }, function()
    if asked_for ~= repos.directory() then
      follow(quietly)
    end
  end)
  on("ColorScheme", highlights.define)
  on("BufReadPost", function(event)
    if reading.verdict then
      require("jev-lens.hunks").forget(event.buf)
      require("jev-lens.present").decorate()
    elseif reading.notes_id then
      require("jev-lens.notes").update(repo)
    end
  end)
  on("BufWritePost", M.recheck)
  -- Meanwhile the person may have installed the binary, made a repository or changed `dir`.
  on("FocusGained", function()
    follow(quietly, M.recheck)
  end)
  -- A second `setup()` may have changed how to watch.
  repo = nil
  follow(quietly, M.recheck)
end

---Whether the binary has answered for the current buffer.
---@return boolean
function M.is_ready()
  return found_for == repos.directory()
end

---What is on disk, without waiting or touching a window. Nothing, until the binary has answered.
---@return jevlens.Reading
function M.peek()
  -- Without `setup()`, nothing else asks.
  if asked_for ~= repos.directory() and not config.is_set then
    asked_for = repos.directory()
    vim.schedule(function()
      follow(true)
    end)
  end
  return read()
end

---Gives `callback` the repository and its verdict as they are now, for a request of the person's.
---@param callback fun(repo?: jevlens.Repo, reading: jevlens.Reading)
function M.current(callback)
  local function answer()
    refresh(true)
    if rewriting then
      vim.defer_fn(answer, RETRY_MS)
      return
    end
    reported = reading.problem
    callback(repo, reading)
  end
  if repo and M.is_ready() then
    answer()
  else
    follow(true, answer)
  end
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
    return (reading.verdict or reading.problem) ~= nil
  end
end

return M
