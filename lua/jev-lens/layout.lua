-- Lays a verdict out as the rows of the popup.
--
-- A *chunk* is a piece of text with its highlight group. A row's *target* is what a key acts on
-- when the cursor is on that row.

local text = require("jev-lens.text")
local verdicts = require("jev-lens.verdict")
local wording = require("jev-lens.wording")

local M = {}

---@alias jevlens.Chunk [string, string?]

---With no field set, the whole verdict.
---@class jevlens.Target
---@field path? string
---@field line? integer
---@field debris? boolean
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

---@param chunks jevlens.Chunk[]
---@return integer
local function width_of(chunks)
  return vim.iter(chunks):fold(0, function(sum, chunk)
    return sum + text.width(chunk[1])
  end)
end

---@param chunks jevlens.Chunk[]
---@param width integer
---@return jevlens.Chunk[]
local function cut(chunks, width)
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
local function add_wrapped(rows, width, lead, sentence, target)
  local indent = width_of(lead)
  for index, line in ipairs(text.wrap(text.printable(sentence[1]), width - indent, 3)) do
    local chunks = index == 1 and lead or { { (" "):rep(indent) } }
    table.insert(chunks, { line, sentence[2] })
    table.insert(rows, { chunks = chunks, target = target })
  end
end

---@param verdict jevlens.Verdict
---@param width integer
---@param busy? string
---@return jevlens.Row
local function header(verdict, width, busy)
  local right = { { "  " }, { wording.overall(verdict) } }
  if busy or verdict.stale then
    table.insert(right, 1, { "  " .. (busy or "stale"), "JevLensStale" })
  end
  local left = {
    { " " .. text.count(verdict.summary.files, "file") },
    { ("  +%d"):format(verdict.summary.added), "JevLensAdded" },
    { (" -%d"):format(verdict.summary.removed), "JevLensRemoved" },
    { verdict.session.name and "  " .. text.printable(verdict.session.name) or "", "JevLensMuted" },
    { verdict.mode == "shadow" and "  shadow" or "", "JevLensMuted" },
  }
  local room = width - width_of(right)
  left = cut(left, room)
  table.insert(left, { (" "):rep(room - width_of(left)) })
  return { chunks = vim.list_extend(left, right), target = {} }
end

local OUTCOMES = {
  { "FAIL", "✗", "JevLensLook" },
  { "UNAVAILABLE", "?", "JevLensUnjudged" },
  { "WARN", "!", "JevLensUnsure" },
}

---What concerns the turn as a whole: the judge's own trouble, a false claim, rules and checks.
---@param verdict jevlens.Verdict
---@param width integer
---@return jevlens.Row[]
local function alerts(verdict, width)
  local rows = {}
  local function add(mark, highlight, sentence, target)
    add_wrapped(rows, width, { { (" %s "):format(mark), highlight } }, { sentence, highlight }, target)
  end
  if verdict.judge.error then
    add("!", verdict.judge.failed and "JevLensFailed" or "JevLensLocal", verdict.judge.error)
  end
  for _, note in ipairs(verdict.notes) do
    add("!", "JevLensUnsure", note)
  end
  if verdict.false_claim then
    add("✗", "JevLensLook", wording.false_claim(verdict.false_claim), {})
  end
  for _, style in ipairs(OUTCOMES) do
    local outcome, mark, highlight = unpack(style)
    for _, rule in ipairs(verdicts.rules(verdict, outcome)) do
      local id = text.cut(text.printable(rule.id or "rules"), 24)
      local lead = { (" %s %s %s "):format(mark, outcome, id), highlight }
      local place = #rule.paths > 0 and (" (%s)"):format(table.concat(rule.paths, ", ")) or ""
      local sentence = vim.trim((rule.text or rule.reason or "") .. place)
      add_wrapped(rows, width, { lead }, { sentence }, { rule = rule.id, path = rule.paths[1] })
    end
  end
  for _, check in ipairs(verdicts.failing_checks(verdict)) do
    if not (verdict.false_claim and verdict.false_claim.kind == check.kind) then
      add("✗", "JevLensLook", ("`%s` failed"):format(check.command or check.kind), {})
    end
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
  local reasons = verdicts.reasons(file)
  for _, reason in ipairs(vim.list_slice(reasons, 1, DETAILS)) do
    local sentence = { reason.text, not file.flagged and "JevLensMuted" or nil }
    add_wrapped(rows, width, { gutter(reason.line) }, sentence, { path = file.path, line = reason.line })
  end
  for _, item in ipairs(vim.list_slice(debris, 1, DETAILS)) do
    local chunks =
      { gutter(item.line), { text.printable(vim.trim(item.lines[1] or item.kind)), "JevLensDebris" } }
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

---@param file jevlens.File
---@return string
local function remarks(file)
  local parts = {}
  local function add(part)
    parts[#parts + 1] = part ~= "" and part or nil
  end
  add(file.dismissed and "dismissed")
  add(file.status == "A" and "new" or file.status == "D" and "deleted")
  add(wording.debris_counts(file.debris))
  add(file.author == "person" and "yours" or file.author == "both" and "partly yours")
  add(file.flagged and file.prompt_index and ("← prompt %d"):format(file.prompt_index + 1))
  return table.concat(parts, "  ")
end

---@param verdict jevlens.Verdict
---@param width integer
---@return jevlens.Row[]
local function files(verdict, width)
  local paths, kinds, notes, debris = 0, 0, 0, {}
  for _, file in ipairs(verdict.files) do
    paths = math.max(paths, text.width(text.printable(file.path)))
    kinds = math.max(kinds, text.width((wording.kind(file))))
    notes = math.max(notes, text.width(remarks(file)))
    debris[file.path] = {}
  end
  for _, item in ipairs(verdict.debris) do
    table.insert(debris[item.file] or {}, item)
  end
  kinds = math.min(kinds, 18)
  paths = math.min(paths, math.max(width - kinds - math.min(notes, 24) - GAPS_AND_SCORE, MIN_PATH))

  local rows = {}
  for _, file in ipairs(verdict.files) do
    local kind, highlight = wording.kind(file)
    local mark = file.kind == "unjudged" and "?" or file.flagged and "●" or " "
    local path = text.pad(text.cut_start(text.printable(file.path), paths), paths)
    local chunks = {
      { (" %s "):format(mark), highlight },
      { path, mark ~= " " and "JevLensPath" or nil },
      { "  " .. text.pad(text.cut(kind, kinds), kinds), highlight },
      { ("  %4s"):format(wording.probability(file.attention)), highlight },
    }
    -- A few letters of a remark would say nothing.
    if width - width_of(chunks) >= 8 then
      table.insert(chunks, { "  " .. remarks(file), "JevLensMuted" })
    end
    table.insert(rows, { chunks = chunks, target = { path = file.path } })
    add_details(rows, file, debris[file.path], width)
  end
  for _, change in ipairs(verdict.unverified) do
    local place = change.line and ("%s:%d"):format(change.file, change.line) or change.file
    local target = { path = change.file, line = change.line }
    local evidence = change.p_evidence and ("  evidence %.2f"):format(change.p_evidence) or ""
    local chunks = {
      { " ? unverified ", "JevLensUnsure" },
      { text.cut_start(text.printable(place), math.max(width - 29, MIN_PATH)), "JevLensPath" },
      { evidence, "JevLensMuted" },
    }
    table.insert(rows, { chunks = chunks, target = target })
    add_wrapped(rows, width, { { (" "):rep(10) } }, { change.summary }, target)
  end
  return rows
end

---What helps to read the rows: the prompts they point to, the checks that ran, the files left out.
---@param verdict jevlens.Verdict
---@param width integer
---@return jevlens.Row[]
local function context(verdict, width)
  local rows = {}
  local function lead(label)
    return { (" %-9s "):format(label), "JevLensMuted" }
  end
  local cited = {}
  for _, file in ipairs(verdicts.flagged(verdict)) do
    cited[(file.prompt_index or -1) + 1] = true
  end
  for number, prompt in ipairs(verdict.prompts) do
    if cited[number] then
      table.insert(rows, { chunks = { lead("prompt " .. number), { text.printable(prompt) } } })
    end
  end
  for _, check in ipairs(verdict.checks) do
    if check.status ~= "failed" then
      local since = check.edits_since > 0 and (", %s ago"):format(text.count(check.edits_since, "edit")) or ""
      local outcome = check.status == "passed" and "passed" or "ran, outcome unknown"
      local sentence = ("`%s` %s%s"):format(check.command or check.kind, outcome, since)
      add_wrapped(rows, width, { lead("checked") }, { sentence })
    end
  end
  if #verdict.summary.skipped > 0 then
    add_wrapped(rows, width, { lead("skipped") }, { table.concat(verdict.summary.skipped, ", ") })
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
  local rows = { header(verdict, inner, busy) }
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
