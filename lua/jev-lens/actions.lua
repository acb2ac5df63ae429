-- What the person can ask for, by command or by key. Every change goes through the binary.

local binary = require("jev-lens.binary")
local diff = require("jev-lens.diff")
local findings = require("jev-lens.findings")
local jump = require("jev-lens.jump")
local lens = require("jev-lens.lens")
local notify = require("jev-lens.notify")
local popup = require("jev-lens.popup")
local repos = require("jev-lens.repo")
local strip = require("jev-lens.strip")
local verdicts = require("jev-lens.verdict")

local M = {}

local NO_REPOSITORY = "the working directory is not in a git repository"
local NOTHING_PENDING = "nothing is waiting for a review"

---Calls `action` with the whole pending verdict. If there is none, says why.
---@param action fun(selection: jevlens.Selection)
local function select_all(action)
  lens.current(function(repo, reading)
    if repo and reading.verdict then
      action({ repo = repo, verdict = reading.verdict, target = {} })
    elseif not repo or reading.problem then
      notify.warn(reading.problem or NO_REPOSITORY)
    else
      notify.info(NOTHING_PENDING)
    end
  end)
end

---An `on_exit` that says `message` if the command succeeded.
---@param message string
local function confirming(message)
  return function(output)
    if output then
      notify.info(message)
    end
  end
end

---@param selection jevlens.Selection
---@param paths string[] None for the whole verdict.
local function mark_reviewed(selection, paths)
  -- The id makes the binary accept what was shown, and nothing that came after it.
  local args = vim.list_extend({ "--verdict", selection.verdict.id, "--" }, paths)
  binary.run(selection.repo, "reviewed", args, notify.output)
end

function M.show()
  select_all(function(selection)
    if vim.fn.getcmdwintype() == "" then
      popup.open(selection.repo, selection.verdict)
      lens.recheck()
    end
  end)
end

function M.toggle()
  if popup.is_open() then
    popup.close()
  else
    M.show()
  end
end

local judging = false

---@param repo jevlens.Repo
local function judge(repo)
  notify.info("judging…")
  if judging then
    return
  end
  judging = true
  popup.set_busy("judging…")
  local announce = lens.expect_verdict()
  binary.run(repo, "judge", { "--reason", "manual", "--force" }, function(output)
    judging = false
    popup.set_busy(nil)
    vim.api.nvim_echo({}, false, {})
    if not announce(output ~= nil) and output then
      notify.info(NOTHING_PENDING)
    end
  end)
end

function M.judge()
  lens.current(function(repo, reading)
    if repo then
      judge(repo)
    else
      notify.warn(reading.problem or NO_REPOSITORY)
    end
  end)
end

---@param selection jevlens.Selection
---@param names string[]
local function mark_named(selection, names)
  local pending, paths = {}, {}
  for _, file in ipairs(selection.verdict.files) do
    pending[repos.file_name(selection.repo, file.path)] = file.path
  end
  for _, name in ipairs(names) do
    local path = name ~= "" and pending[repos.resolve(name)]
    if not path then
      return notify.warn(("%s is not among the pending files"):format(name ~= "" and name or "this buffer"))
    end
    table.insert(paths, path)
  end
  mark_reviewed(selection, paths)
end

---@param names? string[] Files, absolute or relative to the working directory.
function M.reviewed(names)
  select_all(function(selection)
    mark_named(selection, names or {})
  end)
end

function M.quickfix()
  select_all(function(selection)
    if findings.list(selection.repo, selection.verdict) > 0 then
      popup.close()
      vim.cmd("botright copen")
    else
      notify.info("the verdict has no findings to list")
    end
  end)
end

---Wraps a key's action that makes sense only for one file.
---@param action fun(selection: jevlens.Selection)
local function on_file(action)
  ---@param selection jevlens.Selection
  return function(selection)
    if selection.target.path then
      action(selection)
    else
      notify.info("move to a file first")
    end
  end
end

---@param selection jevlens.Selection
---@param agrees boolean Whether the person agrees with the row.
local function give_feedback(selection, agrees)
  local target, label = selection.target, agrees and "right" or "wrong"
  local file = target.path and verdicts.file(selection.verdict, target.path)
  local args, subject
  if target.rule then
    args, subject = { "--rule=" .. target.rule }, "rule " .. target.rule
  elseif not file then
    return notify.info("move to a file, a debris item or a rule first")
  elseif target.debris then
    args, subject =
      { "--file=" .. file.path, "--line=" .. target.line }, ("%s:%d"):format(file.path, target.line)
  elseif agrees and not file.flagged then
    return notify.info(file.path .. " was not flagged, so there is nothing to confirm")
  else
    args, subject, label = { "--file=" .. file.path }, file.path, file.flagged and label or "missed"
  end
  table.insert(args, label)
  binary.run(selection.repo, "feedback", args, confirming(("noted as %s: %s"):format(label, subject)))
end

---The arguments of `send` for the selected file. A rule goes with the whole verdict.
---@param target jevlens.Target
local function findings_of(target)
  return { "--", not target.rule and target.path or nil }
end

---@type table<string, fun(selection: jevlens.Selection)>
M.keys = {
  strip = strip.strip,
  undo = strip.undo,
  jump = jump.jump,
  judge = M.judge,
  quickfix = M.quickfix,

  lazydiff = on_file(function(selection)
    popup.close()
    diff.open(selection, function()
      lens.current(function(repo, reading)
        if repo and reading.verdict then
          popup.open(repo, reading.verdict, selection.target)
        end
      end)
    end)
  end),

  file_reviewed = on_file(function(selection)
    mark_reviewed(selection, { selection.target.path })
  end),

  reviewed = function(selection)
    mark_reviewed(selection, {})
  end,

  wrong = function(selection)
    give_feedback(selection, false)
  end,

  right = function(selection)
    give_feedback(selection, true)
  end,

  send = function(selection)
    binary.run(selection.repo, "send", findings_of(selection.target), notify.output)
  end,

  copy = function(selection)
    binary.run(
      selection.repo,
      "send",
      vim.list_extend({ "--print" }, findings_of(selection.target)),
      function(output)
        if output then
          local register = vim.fn.has("clipboard") == 1 and "+" or '"'
          vim.fn.setreg(register, output)
          notify.info("the correction is in register " .. register)
        end
      end
    )
  end,

  close = function(selection)
    popup.close()
    if #selection.verdict.blockers > 0 then
      binary.run(selection.repo, "dismiss", { "--verdict", selection.verdict.id })
    end
  end,
}

return M
