-- Asks the binary to strip debris or to put it back, and keeps the buffers in step.

local binary = require("jev-lens.binary")
local notify = require("jev-lens.notify")
local popup = require("jev-lens.popup")
local repos = require("jev-lens.repo")
local store = require("jev-lens.store")
local text = require("jev-lens.text")
local verdicts = require("jev-lens.verdict")

local M = {}

---Whether one of `paths` has unsaved changes, which is then said.
---@param repo jevlens.Repo
---@param paths string[]
local function refuse_unsaved(repo, paths)
  local buffers = repos.buffers()
  for _, path in ipairs(paths) do
    local buffer = buffers[repos.file_name(repo, path)]
    if buffer and vim.bo[buffer].modified then
      notify.warn(("%s has unsaved changes; write or discard them first"):format(path))
      return true
    end
  end
  return false
end

---@param repo jevlens.Repo
---@param paths string[]
local function reload(repo, paths)
  local buffers = repos.buffers()
  for _, path in ipairs(paths) do
    local buffer = buffers[repos.file_name(repo, path)]
    if buffer and not vim.bo[buffer].modified then
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd("silent! edit")
      end)
    end
  end
end

---@param repo jevlens.Repo
---@param args string[]
---@param paths string[] The files that may change.
---@param on_success fun(output: string)
local function run(repo, args, paths, on_success)
  popup.set_busy("stripping…")
  binary.run(repo, "strip", args, function(output)
    popup.set_busy(nil)
    reload(repo, paths)
    if output then
      on_success(output)
    end
  end)
end

---The files of the last strip made from this editor.
---@type string[]
local stripped = {}

---Strips the debris of the selected file, or of every file, after a confirm.
---@param selection jevlens.Selection
function M.strip(selection)
  local repo, path = selection.repo, selection.target.path
  local items = verdicts.debris(selection.verdict, path)
  if #items == 0 then
    return notify.info("no debris to strip" .. (path and " in " .. path or ""))
  end
  -- Naming each item keeps the strip to what was shown.
  local args, paths, lines = { "--yes", "--json" }, {}, 0
  for _, item in ipairs(items) do
    table.insert(args, ("--only=%s:%d"):format(item.file, item.line))
    lines = lines + #item.lines
    if not vim.list_contains(paths, item.file) then
      table.insert(paths, item.file)
    end
  end
  if refuse_unsaved(repo, paths) then
    return
  end
  local place = #paths == 1 and text.printable(paths[1]) or text.count(#paths, "file")
  local question = ("Strip %s (%s) from %s?"):format(
    text.count(#items, "item"),
    text.count(lines, "line"),
    place
  )
  if vim.fn.confirm(question, "&Yes\n&No", 2) ~= 1 then
    return
  end
  local now = store.read(repo).verdict
  if not now or now.id ~= selection.verdict.id then
    return notify.warn("the verdict changed meanwhile, so nothing was stripped")
  end
  run(repo, args, paths, function(output)
    stripped = paths
    local ok, report = pcall(vim.json.decode, output)
    notify.output(ok and report.message or output)
  end)
end

---Puts back what the last strip removed.
---@param selection jevlens.Selection
function M.undo(selection)
  local paths = vim.list_slice(stripped)
  for _, file in ipairs(selection.verdict.files) do
    table.insert(paths, file.path)
  end
  if not refuse_unsaved(selection.repo, paths) then
    run(selection.repo, { "--undo" }, paths, function()
      notify.info("the last strip is undone")
    end)
  end
end

return M
