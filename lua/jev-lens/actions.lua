-- What the person can ask for, by command or by key. Every change goes through the binary.

local binary = require("jev-lens.binary")
local diff = require("jev-lens.diff")
local findings = require("jev-lens.findings")
local float = require("jev-lens.float")
local here = require("jev-lens.here")
local jump = require("jev-lens.jump")
local lens = require("jev-lens.lens")
local notify = require("jev-lens.notify")
local popup = require("jev-lens.popup")
local present = require("jev-lens.present")
local repos = require("jev-lens.repo")
local scope = require("jev-lens.scope")
local settle = require("jev-lens.settle")
local strip = require("jev-lens.strip")
local verdicts = require("jev-lens.verdict")

local M = {}

---Calls `action` with the whole pending verdict. If there is none, says why.
---@param action fun(selection: jevlens.Selection)
local function select_all(action)
  lens.current(function(repo, reading)
    if repo and reading.verdict then
      action({ repo = repo, verdict = reading.verdict, target = {} })
    elseif not repo or reading.problem then
      notify.warn(reading.problem or here.NO_REPOSITORY)
    else
      notify.info(here.NOTHING_PENDING)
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
local function open_popup(selection)
  present.with_shown(selection.repo, selection.verdict, function(shown)
    popup.open(selection.repo, shown, selection.target.path and selection.target or nil)
  end)
end

function M.show()
  select_all(function(selection)
    if vim.fn.getcmdwintype() == "" then
      open_popup(selection)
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
      notify.info(here.NOTHING_PENDING)
    end
  end)
end

function M.judge()
  lens.current(function(repo, reading)
    if repo then
      judge(repo)
    else
      notify.warn(reading.problem or here.NO_REPOSITORY)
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
  if #paths > 0 then
    settle.keep_files(selection, paths)
  else
    settle.keep_everything(selection, false)
  end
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

function M.diff()
  here.pending(nil, function(selection)
    diff.open(selection)
  end)
end

function M.toggle_folds()
  scope.opens_folds = not scope.opens_folds
  present.decorate()
  notify.info(scope.opens_folds and "diffs show the folded hunks" or "diffs leave the folded hunks out")
end

function M.toggle_turn()
  select_all(function(selection)
    scope.only_last_turn = not scope.only_last_turn
    if not vim.iter(selection.verdict.files):any(scope.has_due) then
      scope.only_last_turn = false
      return notify.info("nothing of the last turn is pending")
    end
    present.decorate()
    notify.info(scope.only_last_turn and "showing the last turn alone" or "showing all that is pending")
    if popup.is_open() then
      present.with_shown(selection.repo, selection.verdict, popup.update)
    end
  end)
end

---@param selection jevlens.Selection
local function explain(selection)
  local target = selection.target
  local place = target.path and target.path .. (target.line and ":" .. target.line or "")
  notify.info("the reviewer is reading…")
  popup.set_busy("asking…")
  binary.run(selection.repo, "explain", { "--", place }, function(output)
    popup.set_busy(nil)
    -- The popup lists the findings itself.
    if output and popup.is_open() then
      notify.info(vim.trim(output):match("[^\n]*$"))
    elseif output then
      require("jev-lens.idle").run(function()
        float.open("The reviewer", output)
      end)
    end
  end)
end

function M.explain()
  here.pending(nil, explain)
end

function M.send_notes()
  here.find(nil, function(at)
    binary.run(at.repo, "send", { "--notes" }, notify.output)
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
  explain = explain,
  turn = M.toggle_turn,
  send_notes = M.send_notes,
  jump = jump.jump,
  judge = M.judge,
  quickfix = M.quickfix,

  lazydiff = on_file(function(selection)
    popup.close()
    diff.open(selection, function()
      lens.current(function(repo, reading)
        if repo and reading.verdict then
          open_popup({ repo = repo, verdict = reading.verdict, target = selection.target })
        end
      end)
    end)
  end),

  file_reviewed = on_file(function(selection)
    settle.keep_files(selection, { selection.target.path })
  end),

  reviewed = function(selection)
    -- It is one slip of Shift away from the key that judges.
    settle.keep_everything(selection, true)
  end,

  revert = function(selection)
    local path = selection.target.path
    local turn = (scope.only_last_turn or not path) and { "--turn", "last" } or {}
    settle.revert_places(selection, vim.list_extend(turn, { "--", path }))
  end,

  undo = function(selection)
    settle.undo(selection.repo)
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
