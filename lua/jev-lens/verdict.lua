-- The verdict as the plugin uses it: every field present with its type, or nil where it is optional.

local M = {}

---@class jevlens.Reason
---@field code string
---@field line? integer
---@field text string

---@class jevlens.FileLabels
---@field tone string
---@field score string
---@field kind string
---@field asides string[]
---@field debris? string
---@field places? string

---@class jevlens.Hunk
---@field id string
---@field line integer
---@field end_line integer
---@field added integer
---@field flagged boolean
---@field kept boolean
---@field latest boolean
---@field fold? string
---@field aside? string

---@class jevlens.Finding
---@field path? string
---@field lines integer[] The first and the last, if it has a place.
---@field severity string
---@field code string
---@field text string

---@class jevlens.File
---@field path string
---@field status? string
---@field flagged boolean
---@field prompt_index? integer
---@field labels jevlens.FileLabels
---@field blob string
---@field latest boolean
---@field hunks jevlens.Hunk[]
---@field reasons jevlens.Reason[]

---@class jevlens.Debris
---@field file string
---@field line integer
---@field end_line? integer
---@field label string
---@field lines string[]

---@class jevlens.Remark
---@field topic string
---@field tone string
---@field text string
---@field path? string
---@field line? integer
---@field rule? string

---@class jevlens.Labels
---@field answer string Empty if the verdict has no labels.
---@field tone string
---@field size string
---@field judge string
---@field status string
---@field news? string
---@field remarks jevlens.Remark[]

---@class jevlens.Verdict
---@field id string
---@field next_id? string The id that it takes once the reviewer has answered.
---@field alert_revision integer
---@field mode? string
---@field reviewed boolean
---@field stale boolean
---@field interrupt boolean
---@field would_interrupt boolean In shadow mode, what `interrupt` would have been.
---@field headline string
---@field blockers table[]
---@field labels jevlens.Labels
---@field session { name?: string, pid?: integer, tmux?: string }
---@field judge { backend?: string, failed: boolean }
---@field files jevlens.File[]
---@field debris jevlens.Debris[]
---@field findings jevlens.Finding[]
---@field summary { to_read: integer }
---@field prompts string[]

-- Each of these makes a function that takes any JSON value and returns one of the right shape.

local function typed(kind, default)
  return function(value)
    if type(value) ~= kind then
      return default
    end
    -- Vim's functions take a string with a NUL in it for a blob.
    return kind == "string" and value:find("\0", 1, true) and (value:gsub("%z", " ")) or value
  end
end

local function whole(least, default)
  return function(value)
    return type(value) == "number" and value >= least and value < 2 ^ 31 and math.floor(value) or default
  end
end

local function list(item)
  return function(value)
    local items = {}
    for index, each in ipairs(type(value) == "table" and value or {}) do
      items[index] = item(each)
    end
    return items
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

local text, maybe_text = typed("string", ""), typed("string")
local flag, maybe_line = typed("boolean", false), whole(1)

local shape = object({
  id = text,
  next_id = maybe_text,
  alert_revision = typed("number", 0),
  mode = maybe_text,
  reviewed = flag,
  stale = flag,
  interrupt = flag,
  would_interrupt = flag,
  headline = text,
  blockers = list(object({})),
  labels = object({
    answer = text,
    tone = text,
    size = text,
    judge = text,
    status = text,
    news = maybe_text,
    remarks = list(object({
      topic = text,
      tone = text,
      text = text,
      path = maybe_text,
      line = maybe_line,
      rule = maybe_text,
    })),
  }),
  session = object({ name = maybe_text, pid = whole(1), tmux = maybe_text }),
  judge = object({ backend = maybe_text, failed = flag }),
  files = list(object({
    path = text,
    status = maybe_text,
    flagged = flag,
    prompt_index = whole(0),
    labels = object({
      tone = text,
      score = text,
      kind = text,
      asides = list(text),
      debris = maybe_text,
      places = maybe_text,
    }),
    blob = text,
    latest = flag,
    hunks = list(object({
      id = text,
      line = whole(1, 1),
      end_line = whole(1, 1),
      added = whole(0, 0),
      flagged = flag,
      kept = flag,
      latest = flag,
      fold = maybe_text,
      aside = maybe_text,
    })),
    reasons = list(object({ code = text, line = maybe_line, text = text })),
  })),
  debris = list(
    object({ file = text, line = whole(1, 1), end_line = maybe_line, label = text, lines = list(text) })
  ),
  findings = list(
    object({ path = maybe_text, lines = list(whole(1, 1)), severity = text, code = text, text = text })
  ),
  summary = object({ to_read = whole(0, 0) }),
  prompts = list(text),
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

---A verdict is news once for each *edition*. The binary begins another when its findings get worse.
---@param verdict jevlens.Verdict
---@return string
function M.edition(verdict)
  return ("%s:%s"):format(verdict.next_id or verdict.id, verdict.alert_revision)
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

---The line of a file's first flagged hunk.
---@param file jevlens.File
---@return integer?
function M.flagged_line(file)
  for _, hunk in ipairs(file.hunks) do
    if hunk.flagged then
      return hunk.line
    end
  end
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

return M
