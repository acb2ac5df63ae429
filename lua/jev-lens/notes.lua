-- The person's notes on lines: writing them, and showing them in the buffers.

local binary = require("jev-lens.binary")
local buffers = require("jev-lens.buffers")
local notify = require("jev-lens.notify")
local repos = require("jev-lens.repo")
local store = require("jev-lens.store")
local text = require("jev-lens.text")

local M = {}

local namespace = vim.api.nvim_create_namespace("jev-lens.notes")

---Above a hunk's, and below those of diagnostics.
local SIGN_PRIORITY = 8

---@class jevlens.Note
---@field number integer
---@field path string
---@field line integer
---@field end_line integer
---@field text string
---@field label string

---@type jevlens.Note[]
local known = {}

---Words that the binary refused, which the next note starts from.
---@type string?
local unsaved

---@param repo? jevlens.Repo
---@param notes jevlens.Note[]
local function show(repo, notes)
  known = notes
  local loaded = repos.buffers()
  for _, buffer in pairs(loaded) do
    vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  end
  for _, note in ipairs(known) do
    local buffer = loaded[repos.file_name(assert(repo), note.path)]
    local count = buffer and vim.api.nvim_buf_line_count(buffer)
    if buffer then
      vim.api.nvim_buf_set_extmark(buffer, namespace, math.min(note.line, count) - 1, 0, {
        end_row = math.min(note.end_line, count) - 1,
        sign_text = "✎",
        sign_hl_group = "JevLensNote",
        priority = SIGN_PRIORITY,
        virt_text = {
          { " ✎ " .. text.printable(note.text), "JevLensNote" },
          { "  " .. note.label, "JevLensMuted" },
        },
      })
    end
  end
end

---Only the answer to the latest request counts.
local requests = 0

---Asks the binary where the notes are now. Nobody asked for this, so a failure goes unsaid.
---@param repo? jevlens.Repo
function M.update(repo)
  requests = requests + 1
  local request = requests
  if repo and store.read(repo).notes_id then
    binary.try(repo.root, "note", { "--json" }, function(output)
      local ok, notes = pcall(vim.json.decode, output)
      if request == requests then
        show(repo, ok and vim.islist(notes) and notes or {})
      end
    end)
  elseif #known > 0 then
    show(repo, {})
  end
end

---@param at jevlens.Here
---@param words string
---@param old? jevlens.Note The note that it takes the place of. With no words, that is removed.
local function save(at, words, old)
  local function remove_old(message)
    if not old then
      return notify.info(message)
    end
    binary.json(at.repo, "note", { "--remove", tostring(old.number) }, function()
      notify.info(message)
    end)
  end
  if vim.trim(words) == "" then
    return old and remove_old("removed the note")
  end
  unsaved = words
  local place = ("%s:%d-%d"):format(
    repos.file_name(at.repo, assert(at.path)),
    at.first,
    old and old.end_line or at.last
  )
  binary.json(at.repo, "note", { "--message=" .. words, "--", place }, function(note)
    unsaved = nil
    remove_old(
      ("note %d is written; %s sends your notes"):format(
        note.number,
        require("jev-lens.keymaps").name("send")
      )
    )
  end)
end

---Writes a note on the cursor's line or on `range`, or changes the one that starts there.
---@param range? [integer, integer]
---@param words string Asked for, if empty.
function M.write(range, words)
  require("jev-lens.here").find(range, function(at)
    if not at.path then
      return notify.warn("this buffer is no file of the repository")
    elseif buffers.refuse_unsaved(at.repo, { at.path }) then
      return
    elseif words ~= "" then
      save(at, words)
      return
    end
    local old = not range
        and vim.iter(known):find(function(note)
          return note.path == at.path and note.line == at.first
        end)
      or nil
    local lines = at.first == at.last and "line " .. at.first or ("lines %d-%d"):format(at.first, at.last)
    vim.ui.input(
      { prompt = ("Note on %s: "):format(lines), default = old and old.text or unsaved },
      function(typed)
        if typed then
          save(at, typed, old)
        end
      end
    )
  end)
end

return M
