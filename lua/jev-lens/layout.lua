-- Lays a verdict out as the rows of the popup. What it says comes from the verdict's labels.
--
-- A *chunk* is a piece of text with its highlight group. A row's *target* is what a key acts on
-- when the cursor is on that row.

local highlights = require("jev-lens.highlights")
local text = require("jev-lens.text")
local verdicts = require("jev-lens.verdict")

local M = {}

---@alias jevlens.Chunk [string, string?]

---With no field set, the whole verdict.
---@class jevlens.Target
---@field path? string
---@field line? integer
---@field debris? boolean
---@field topic? string Set for a remark.
---@field rule? string

---@class jevlens.Row
---@field chunks jevlens.Chunk[]
---@field target? jevlens.Target

---How many of a file's reasons, and of its debris items, are listed. The quickfix list has all.
local DETAILS = 3

---Paths give way to the other columns only down to this width.
local MIN_PATH = 26

---The cells of a file's row that go to its mark, its score and the gaps between columns.
local GAPS_AND_SCORE = 13

---A sentence is cut after this many rows.
local MAX_WRAPPED = 4

---What a longer headline goes on to say is in the rows below it.
local MAX_HEADLINE = 2

local FILE_MARKS = { look = "●", unsure = "●", unjudged = "?" }

local REMARK_MARKS = { look = "✗", unsure = "!", unjudged = "?" }

---Remarks in these tones go below the files. Any other, even an unknown one, goes above them.
local CALM = { ok = true, plain = true, muted = true }

---@param chunks jevlens.Chunk[]
---@return integer
local function width_of(chunks)
  local width = 0
  for _, chunk in ipairs(chunks) do
    width = width + text.width(chunk[1])
  end
  return width
end

---@param chunks jevlens.Chunk[]
---@param width integer
---@return jevlens.Chunk[]
local function cut(chunks, width)
  if width_of(chunks) <= width then
    return chunks
  end
  local kept = {}
  for _, chunk in ipairs(chunks) do
    table.insert(kept, { text.cut(chunk[1], width), chunk[2] })
    width = width - text.width(chunk[1])
  end
  return kept
end

---Rows for a sentence that follows `lead` and wraps beneath itself.
---@param rows jevlens.Row[]
---@param width integer
---@param lead jevlens.Chunk[]
---@param sentence jevlens.Chunk
---@param target? jevlens.Target
---@param limit? integer The most rows that it may take.
local function add_wrapped(rows, width, lead, sentence, target, limit)
  local indent = width_of(lead)
  for index, line in ipairs(text.wrap(text.printable(sentence[1]), width - indent, limit or MAX_WRAPPED)) do
    local chunks = index == 1 and lead or { { (" "):rep(indent) } }
    table.insert(chunks, { line, sentence[2] })
    table.insert(rows, { chunks = chunks, target = target })
  end
end

---The size label, with colours for its added and removed lines.
---@param size string
---@return jevlens.Chunk[]
local function size_chunks(size)
  local files, added, removed, rest = size:match("^(.*)( %+%d+)( %-%d+)(.*)$")
  return {
    { " " .. (files or size) },
    { added or "", "JevLensAdded" },
    { removed or "", "JevLensRemoved" },
    { rest or "" },
  }
end

---@param verdict jevlens.Verdict
---@param width integer
---@param busy? string
---@return jevlens.Row[]
local function header(verdict, width, busy)
  local labels = verdict.labels
  local right = { { "  " }, { text.printable(labels.answer), highlights.of_tone(labels.tone) } }
  if busy or verdict.stale then
    table.insert(right, 1, { "  " .. (busy or "stale"), "JevLensStale" })
  end
  local left = vim.list_extend(size_chunks(text.printable(labels.size)), {
    { verdict.session.name and "  " .. text.printable(verdict.session.name) or "", "JevLensMuted" },
    { verdict.mode == "shadow" and "  shadow" or "", "JevLensMuted" },
  })
  local room = width - width_of(right)
  left = cut(left, room)
  table.insert(left, { (" "):rep(room - width_of(left)) })
  local rows = { { chunks = vim.list_extend(left, right), target = {} } }
  add_wrapped(rows, width, { { " " } }, { verdict.headline, "JevLensMuted" }, nil, MAX_HEADLINE)
  return rows
end

---The remarks that call for attention, each after its topic.
---@param verdict jevlens.Verdict
---@param width integer
---@return jevlens.Row[]
local function alerts(verdict, width)
  local rows, topics = {}, 0
  local remarks = vim.tbl_filter(function(remark)
    return not CALM[remark.tone]
  end, verdict.labels.remarks)
  for _, remark in ipairs(remarks) do
    topics = math.max(topics, text.width(text.printable(remark.topic)))
  end
  for _, remark in ipairs(remarks) do
    local topic = text.pad(text.printable(remark.topic), topics)
    local lead =
      { (" %s %s  "):format(REMARK_MARKS[remark.tone] or " ", topic), highlights.of_tone(remark.tone) }
    local target = { topic = remark.topic, rule = remark.rule, path = remark.path, line = remark.line }
    add_wrapped(rows, width, { lead }, { remark.text }, target)
  end
  return rows
end

---@param rows jevlens.Row[]
---@param file jevlens.File
---@param debris jevlens.Debris[]
---@param width integer
local function add_details(rows, file, debris, width)
  local function gutter(line)
    return { ("%8s  "):format(line or ""), "JevLensMuted" }
  end
  if file.labels.places then
    local target = { path = file.path, line = verdicts.flagged_line(file) }
    add_wrapped(rows, width, { gutter() }, { file.labels.places, "JevLensMuted" }, target)
  end
  local reasons = verdicts.reasons(file)
  for _, reason in ipairs(vim.list_slice(reasons, 1, DETAILS)) do
    local sentence = { reason.text, not file.flagged and "JevLensMuted" or nil }
    add_wrapped(rows, width, { gutter(reason.line) }, sentence, { path = file.path, line = reason.line })
  end
  for _, item in ipairs(vim.list_slice(debris, 1, DETAILS)) do
    local chunks =
      { gutter(item.line), { text.printable(vim.trim(item.lines[1] or item.label)), "JevLensDebris" } }
    if #item.lines > 1 then
      table.insert(chunks, { ("  +%s"):format(text.count(#item.lines - 1, "line")), "JevLensMuted" })
    end
    table.insert(rows, { chunks = chunks, target = { path = file.path, line = item.line, debris = true } })
  end
  local unlisted = math.max(#reasons - DETAILS, 0) + math.max(#debris - DETAILS, 0)
  if unlisted > 0 then
    local chunks = { gutter(), { ("and %d more"):format(unlisted), "JevLensMuted" } }
    table.insert(rows, { chunks = chunks, target = { path = file.path } })
  end
end

---What follows a file's score.
---@param file jevlens.File
---@return string
local function asides(file)
  local parts = vim.list_slice(file.labels.asides)
  parts[#parts + 1] = file.labels.debris
  if file.flagged and file.prompt_index then
    table.insert(parts, ("← prompt %d"):format(file.prompt_index + 1))
  end
  return text.printable(table.concat(parts, "  "))
end

---@param verdict jevlens.Verdict
---@param width integer
---@return jevlens.Row[]
local function files(verdict, width)
  local paths, kinds, notes, debris = 0, 0, 0, {}
  for _, file in ipairs(verdict.files) do
    paths = math.max(paths, text.width(text.printable(file.path)))
    kinds = math.max(kinds, text.width(text.printable(file.labels.kind)))
    notes = math.max(notes, text.width(asides(file)))
    debris[file.path] = {}
  end
  for _, item in ipairs(verdict.debris) do
    table.insert(debris[item.file] or {}, item)
  end
  kinds = math.min(kinds, 18)
  paths = math.min(paths, math.max(width - kinds - math.min(notes, 24) - GAPS_AND_SCORE, MIN_PATH))
  -- In a very narrow window the score stays in sight, at the cost of the kind and then the path.
  kinds = math.max(math.min(kinds, width - paths - GAPS_AND_SCORE + 2), math.min(kinds, 8))
  paths = math.max(math.min(paths, width - kinds - GAPS_AND_SCORE + 2), math.min(paths, 8))

  local rows = {}
  for _, file in ipairs(verdict.files) do
    local labels = file.labels
    local highlight = highlights.of_tone(labels.tone)
    local path = text.pad(text.cut_start(text.printable(file.path), paths), paths)
    local chunks = {
      { (" %s "):format(FILE_MARKS[labels.tone] or " "), highlight },
      { path, file.flagged and "JevLensPath" or nil },
      { "  " .. text.pad(text.cut(text.printable(labels.kind), kinds), kinds), highlight },
      { ("  %4s"):format(text.printable(labels.score)), highlight },
    }
    -- A few letters of an aside would say nothing.
    if width - width_of(chunks) >= 8 then
      table.insert(chunks, { "  " .. asides(file), "JevLensMuted" })
    end
    table.insert(rows, { chunks = chunks, target = { path = file.path } })
    add_details(rows, file, debris[file.path], width)
  end
  return rows
end

---What helps to read the rows: the prompts they point to, the calm remarks, and who judged.
---@param verdict jevlens.Verdict
---@param width integer
---@return jevlens.Row[]
local function context(verdict, width)
  local rows = {}
  local function lead(label)
    return { (" %-9s "):format(text.printable(label)), "JevLensMuted" }
  end
  local cited = {}
  for _, file in ipairs(verdict.files) do
    if file.flagged and file.prompt_index then
      cited[file.prompt_index + 1] = true
    end
  end
  for number, prompt in ipairs(verdict.prompts) do
    if cited[number] then
      table.insert(rows, { chunks = { lead("prompt " .. number), { text.printable(prompt) } } })
    end
  end
  local judge = verdict.judge
  local highlight = judge.failed and "JevLensFailed" or judge.backend == "local" and "JevLensLocal" or nil
  add_wrapped(rows, width, { lead("judge") }, { verdict.labels.judge, highlight })
  for _, remark in ipairs(verdict.labels.remarks) do
    if CALM[remark.tone] then
      add_wrapped(rows, width, { lead(remark.topic) }, { remark.text })
    end
  end
  return rows
end

---The keys, in as many lines as they take.
---@param hints [string, string][] Each key with what it does.
---@param width integer
---@return jevlens.Row[]
function M.keys(hints, width)
  local rows = {}
  for _, hint in ipairs(hints) do
    local chunks = { { " " .. hint[1], "JevLensKey" }, { (" %s "):format(hint[2]), "JevLensMuted" } }
    local last = rows[#rows]
    if last and width_of(last.chunks) + width_of(chunks) <= width then
      vim.list_extend(last.chunks, chunks)
    else
      table.insert(rows, { chunks = chunks })
    end
  end
  return rows
end

---@param verdict jevlens.Verdict
---@param width integer
---@param hints [string, string][]
---@param busy? string Shown in the header while an action runs.
---@return jevlens.Row[]
function M.rows(verdict, width, hints, busy)
  local inner = width - 1
  local rows = header(verdict, inner, busy)
  local separator =
    { chunks = { { " " .. ("─"):rep(math.floor((inner - 1) / text.width("─"))), "JevLensSeparator" } } }
  for _, section in ipairs({
    alerts(verdict, inner),
    files(verdict, inner),
    context(verdict, inner),
    M.keys(hints, width),
  }) do
    if #section > 0 then
      table.insert(rows, separator)
      vim.list_extend(rows, section)
    end
  end
  for _, row in ipairs(rows) do
    row.chunks = cut(row.chunks, width)
  end
  return rows
end

return M
