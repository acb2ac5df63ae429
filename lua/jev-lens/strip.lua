-- Asks the binary to strip debris.

local binary = require("jev-lens.binary")
local buffers = require("jev-lens.buffers")
local notify = require("jev-lens.notify")
local popup = require("jev-lens.popup")
local store = require("jev-lens.store")
local text = require("jev-lens.text")
local verdicts = require("jev-lens.verdict")

local M = {}

---Strips the debris of the selected file, or of every file, after a confirm.
---@param selection jevlens.Selection
function M.strip(selection)
  local repo, path = selection.repo, selection.target.path
  local items = verdicts.debris(selection.verdict, path)
  if #items == 0 then
    return notify.info("no debris to strip" .. (path and " in " .. path or ""))
  end
  -- Naming each item keeps the strip to what was shown.
  local args, paths, lines = { "--yes" }, {}, 0
  for _, item in ipairs(items) do
    table.insert(args, ("--only=%s:%d"):format(item.file, item.line))
    lines = lines + #item.lines
    if not vim.list_contains(paths, item.file) then
      table.insert(paths, item.file)
    end
  end
  if buffers.refuse_unsaved(repo, paths) then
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
  popup.set_busy("stripping…")
  binary.json(repo, "strip", args, function(report)
    notify.info(report.message)
  end, function()
    popup.set_busy(nil)
    buffers.reload(repo, paths)
  end)
end

return M
