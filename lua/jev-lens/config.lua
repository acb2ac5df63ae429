-- The options of `setup()`. `:help jev-lens-options` describes them.

local M = {}

---@class jevlens.Options
---@field cmd? string|string[]
---@field judge_cmd? string[]
---@field data_dir? string
---@field poll_ms integer
---@field show_shadow boolean
---@field on_startup boolean
---@field diagnostics boolean
---@field signs boolean
---@field notify? fun(message: string, level: integer)
---@field keys table<string, string|false>
---@field buffer_keys table<string, string|false>
---@field float { width: number, border: string|string[] }
local DEFAULTS = {
  poll_ms = 1000,
  show_shadow = false,
  on_startup = true,
  diagnostics = true,
  signs = true,
  keys = {
    lazydiff = "l",
    strip = "s",
    undo = "u",
    file_reviewed = "x",
    reviewed = "r",
    send = "c",
    copy = "C",
    wrong = "f",
    right = "F",
    quickfix = "Q",
    jump = "J",
    revert = "d",
    explain = "e",
    turn = "t",
    send_notes = "S",
    judge = "R",
    close = "q",
  },
  buffer_keys = {
    next = "]j",
    previous = "[j",
    keep = "<Leader>jk",
    keep_file = "<Leader>jx",
    revert = "<Leader>jr",
    undo = "<Leader>ju",
    note = "<Leader>jn",
    send = "<Leader>js",
    explain = "<Leader>je",
    diff = "<Leader>jd",
    folds = "<Leader>jz",
    turn = "<Leader>jt",
  },
  float = { width = 0.7, border = "rounded" },
}

local function is(kind)
  return function(value)
    return type(value) == kind
  end
end

local function is_positive(value)
  return type(value) == "number" and value > 0
end

local function is_argv(value)
  return type(value) == "table" and #value > 0 and vim.iter(value):all(is("string"))
end

local function is_command(value)
  return type(value) == "string" or is_argv(value)
end

local function is_key(value)
  return value == false or (type(value) == "string" and value ~= "")
end

local function is_border(value)
  local named = { "none", "single", "double", "rounded", "solid", "shadow" }
  return vim.list_contains(named, value) or (type(value) == "table" and 8 % #value == 0)
end

---For each option, a test of its value and the words for what passes.
---@type table<string, [fun(value: any): boolean, string]>
local EXPECTED = {
  cmd = { is_command, "a path or a list of arguments" },
  judge_cmd = { is_argv, "a list of arguments" },
  data_dir = { is("string"), "a path" },
  poll_ms = { is_positive, "a positive number" },
  show_shadow = { is("boolean"), "true or false" },
  on_startup = { is("boolean"), "true or false" },
  diagnostics = { is("boolean"), "true or false" },
  signs = { is("boolean"), "true or false" },
  notify = { vim.is_callable, "a function" },
  keys = { is("table"), "a table" },
  buffer_keys = { is("table"), "a table" },
  float = { is("table"), "a table" },
  ["float.width"] = { is_positive, "a positive number" },
  ["float.border"] = { is_border, "none, single, double, rounded, solid, shadow or a list of characters" },
}
for option, keys in pairs({ keys = DEFAULTS.keys, buffer_keys = DEFAULTS.buffer_keys }) do
  for action in pairs(keys) do
    EXPECTED[option .. "." .. action] = { is_key, "a key or false" }
  end
end

M.options = DEFAULTS

---Whether `setup()` has run.
M.is_set = false

---What was wrong with the options given. Each of those keeps its default.
---@type string[]
M.problems = {}

---@param defaults table
---@param given table
---@param prefix string
local function merge(defaults, given, prefix)
  local merged = {}
  for name, value in pairs(defaults) do
    merged[name] = value
  end
  for name, value in pairs(given) do
    local option = prefix .. tostring(name)
    local expected = EXPECTED[option]
    if not expected then
      table.insert(M.problems, ("there is no option `%s`"):format(option))
    elseif not expected[1](value) then
      table.insert(M.problems, ("option `%s` must be %s"):format(option, expected[2]))
    elseif type(defaults[name]) == "table" then
      merged[name] = merge(defaults[name], value, option .. ".")
    else
      merged[name] = value
    end
  end
  return merged
end

---@param opts? table
function M.set(opts)
  M.problems, M.is_set = {}, true
  M.options = merge(DEFAULTS, opts or {}, "")
end

return M
