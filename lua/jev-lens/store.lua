-- Reads what the binary has written. Nothing here touches a window, so a statusline may call it.

local binary = require("jev-lens.binary")
local config = require("jev-lens.config")

local M = {}

local MAX_BYTES = 32 * 1024 * 1024

---What is on disk. With no verdict and no problem, nothing is pending.
---@class jevlens.Reading
---@field verdict? jevlens.Verdict
---@field problem? string
---@field absent? boolean There is no file.
---@field notes_id? any Changes with the person's notes, and is nil if there are none.
---@field unlabelled? string The edition of a verdict that an earlier release wrote.

---@type { stamp?: string, reading: jevlens.Reading }
local last = { reading = {} }

---Changes whenever the file does.
---@param path string
local function stamp_of(path)
  local stat = vim.uv.fs_stat(path)
  return stat and table.concat({ path, stat.ino, stat.size, stat.mtime.sec, stat.mtime.nsec }, ":") or ""
end

---@param path string
---@return string? content Nil if the file is absent or there is a problem.
---@return string? problem
local function read_file(path)
  local stat = vim.uv.fs_stat(path)
  if not stat then
    return nil
  end
  if stat.type ~= "file" or stat.size > MAX_BYTES then
    return nil, ("%s is not a file of at most 32 MiB; delete it and run :JevLens judge"):format(path)
  end
  local file, problem = io.open(path, "rb")
  if not file then
    return nil, "cannot read " .. problem
  end
  local content = file:read("*a")
  file:close()
  return content
end

---@param repo jevlens.Repo
---@return table
local function state_of(repo)
  local ok, state = pcall(vim.json.decode, (read_file(repo.data .. "/state.json")))
  return ok and type(state) == "table" and state or {}
end

---@param repo jevlens.Repo
---@param reviewed_id any
---@return jevlens.Reading
local function load(repo, reviewed_id)
  local json, unreadable = read_file(repo.verdict)
  if not json then
    return { problem = unreadable, absent = not unreadable }
  end
  local verdicts = require("jev-lens.verdict")
  local verdict, problem = verdicts.parse(json)
  if not verdict then
    return { problem = problem }
  end
  local hidden = verdict.mode == "shadow" and not config.options.show_shadow
  if hidden or verdict.reviewed or verdict.id == reviewed_id then
    return {}
  elseif verdict.labels.answer == "" then
    return { problem = binary.TOO_OLD, unlabelled = verdicts.edition(verdict) }
  end
  verdict.interrupt = verdict.interrupt or verdict.would_interrupt
  return { verdict = verdict }
end

---Returns the same table for as long as the files and the options are unchanged.
---@param repo jevlens.Repo
---@return jevlens.Reading
function M.read(repo)
  local stamp = stamp_of(repo.verdict)
    .. stamp_of(repo.data .. "/state.json")
    .. tostring(config.options.show_shadow)
  if stamp ~= last.stamp then
    local state = state_of(repo)
    last = { stamp = stamp, reading = load(repo, state.reviewed_id) }
    last.reading.notes_id = state.notes_id
  end
  return last.reading
end

return M
