-- The verdict as the plugin uses it: every field present with its type, or nil where it is optional.

local M = {}

---@class jevlens.Reason
---@field code string
---@field line? integer
---@field text string

---@class jevlens.File
---@field path string
---@field old_path? string
---@field status? string
---@field attention? number
---@field flagged boolean
---@field dismissed boolean
---@field local boolean
---@field kind string
---@field kind_top? string
---@field author? string
---@field prompt_index? integer
---@field reasons jevlens.Reason[]
---@field debris table<string, integer>

---@class jevlens.Debris
---@field file string
---@field line integer
---@field end_line? integer
---@field kind string
---@field lines string[]

---@class jevlens.Rule
---@field id? string Nil when the rules file as a whole is at fault.
---@field outcome string
---@field p? number
---@field text? string
---@field reason? string
---@field paths string[]

---@class jevlens.Check
---@field kind string
---@field status string
---@field command? string
---@field edits_since integer

---@class jevlens.Verdict
---@field id string
---@field alert_revision? integer
---@field mode? string
---@field reviewed boolean
---@field stale boolean
---@field notify_only? string
---@field session { name?: string, pid?: integer, tmux?: string }
---@field summary { files: integer, added: integer, removed: integer, skipped: string[] }
---@field look { verdict: string, p_ok?: number }
---@field judge { backend?: string, error?: string, failed: boolean }
---@field files jevlens.File[]
---@field debris jevlens.Debris[]
---@field unverified { file: string, line?: integer, summary: string, p_evidence?: number }[]
---@field rules jevlens.Rule[]
---@field checks jevlens.Check[]
---@field false_claim? { kind: string, command?: string }
---@field prompts string[]
---@field notes string[]

-- Each of these makes a function that takes any JSON value and returns one of the right shape.

local function typed(kind, default)
  return function(value)
    if type(value) ~= kind then
      return default
    end
    -- Vim's functions take a string with a NUL in it for a blob.
    return kind == "string" and (value:gsub("%z", " ")) or value
  end
end

local function whole(least, default)
  return function(value)
    return type(value) == "number" and value >= least and value < 2 ^ 31 and math.floor(value) or default
  end
end

local function list(item)
  return function(value)
    return vim.tbl_map(item, vim.islist(value) and value or {})
  end
end

local function map(item)
  return function(value)
    return vim.tbl_map(item, type(value) == "table" and not vim.islist(value) and value or {})
  end
end

---Fields that are not named stay as they are, for the callers of `pending()`.
local function object(fields)
  return function(value)
    value = type(value) == "table" and value or {}
    for name, field in pairs(fields) do
      value[name] = field(value[name])
    end
    return value
  end
end

local function optional(shape)
  return function(value)
    return type(value) == "table" and shape(value) or nil
  end
end

local text, maybe_text = typed("string", ""), typed("string")
local flag, maybe_number = typed("boolean", false), typed("number")
local count, maybe_line = whole(0, 0), whole(1)

local shape = object({
  id = text,
  alert_revision = maybe_number,
  mode = maybe_text,
  reviewed = flag,
  stale = flag,
  notify_only = maybe_text,
  session = object({ name = maybe_text, pid = whole(1), tmux = maybe_text }),
  summary = object({ files = count, added = count, removed = count, skipped = list(text) }),
  look = object({ verdict = typed("string", "unsure"), p_ok = maybe_number }),
  judge = object({ backend = maybe_text, error = maybe_text, failed = flag }),
  files = list(object({
    path = text,
    old_path = maybe_text,
    status = maybe_text,
    attention = maybe_number,
    flagged = flag,
    dismissed = flag,
    ["local"] = flag,
    kind = typed("string", "unsure"),
    kind_top = maybe_text,
    author = maybe_text,
    prompt_index = whole(0),
    reasons = list(object({ code = text, line = maybe_line, text = text })),
    debris = map(count),
  })),
  debris = list(
    object({ file = text, line = whole(1, 1), end_line = maybe_line, kind = text, lines = list(text) })
  ),
  unverified = list(object({ file = text, line = maybe_line, summary = text, p_evidence = maybe_number })),
  rules = list(object({
    id = maybe_text,
    outcome = text,
    p = maybe_number,
    text = maybe_text,
    reason = maybe_text,
    paths = list(text),
  })),
  checks = list(
    object({ kind = typed("string", "check"), status = text, command = maybe_text, edits_since = count })
  ),
  false_claim = optional(object({ kind = typed("string", "check"), command = maybe_text })),
  prompts = list(text),
  notes = list(text),
})

---@param json string
---@return jevlens.Verdict? verdict
---@return string? problem
function M.parse(json)
  local ok, value = pcall(vim.json.decode, json, { luanil = { object = true } })
  local whole_object = ok and type(value) == "table"
  if whole_object and type(value.version) == "number" and value.version > 1 then
    return nil,
      ("verdict.json has version %s and this plugin reads 1; update the plugin"):format(value.version)
  end
  if not whole_object or value.version ~= 1 or type(value.id) ~= "string" then
    return nil, "verdict.json is incomplete; run :JevLens judge to write it again"
  end
  return shape(value)
end

---@param verdict jevlens.Verdict
---@return jevlens.File[]
function M.flagged(verdict)
  return vim.tbl_filter(function(file)
    return file.flagged or file.kind == "unjudged"
  end, verdict.files)
end

---@param verdict jevlens.Verdict
---@return jevlens.File[]
function M.unjudged(verdict)
  return vim.tbl_filter(function(file)
    return file.kind == "unjudged"
  end, verdict.files)
end

---@param verdict jevlens.Verdict
---@param outcome string
---@return jevlens.Rule[]
function M.rules(verdict, outcome)
  return vim.tbl_filter(function(rule)
    return rule.outcome == outcome
  end, verdict.rules)
end

---@param verdict jevlens.Verdict
---@param path string
---@return jevlens.File?
function M.file(verdict, path)
  return vim.iter(verdict.files):find(function(file)
    return file.path == path
  end)
end

---A file's reasons, less its mere size when that did not get it flagged.
---@param file jevlens.File
---@return jevlens.Reason[]
function M.reasons(file)
  return vim.tbl_filter(function(reason)
    return file.flagged or reason.code ~= "size"
  end, file.reasons)
end

---The debris of one file, or of all.
---@param verdict jevlens.Verdict
---@param path? string
---@return jevlens.Debris[]
function M.debris(verdict, path)
  return vim.tbl_filter(function(item)
    return path == nil or item.file == path
  end, verdict.debris)
end

---@param verdict jevlens.Verdict
---@return jevlens.Check[]
function M.failing_checks(verdict)
  return vim.tbl_filter(function(check)
    return check.status == "failed"
  end, verdict.checks)
end

---Whether the agent broke a rule or misreported a check.
---@param verdict jevlens.Verdict
---@return boolean
function M.is_alarming(verdict)
  return verdict.false_claim ~= nil or #M.rules(verdict, "FAIL") > 0
end

---Whether nothing needs the person. An `ok` that one of its own rows contradicts does not count.
---@param verdict jevlens.Verdict
---@return boolean
function M.is_green(verdict)
  return verdict.look.verdict == "ok"
    and verdict.judge.backend ~= "local"
    and not verdict.judge.failed
    and #M.flagged(verdict) + #verdict.unverified == 0
    and not M.is_alarming(verdict)
end

return M
