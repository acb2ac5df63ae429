-- The words and colours for a verdict and its parts.

local text = require("jev-lens.text")
local verdicts = require("jev-lens.verdict")

local M = {}

local KINDS = { debris = "leftover debris", unjudged = "not judged" }

local DEBRIS =
  { comment = "comment", debug = "log", todo = "todo", suppression = "suppression", any_cast = "any cast" }

local QUIET = { tiny = "tiny change", strip = "after the strip" }

---@param p? number
---@return string
function M.probability(p)
  return p and ("%.2f"):format(p) or ""
end

---What a file's row says about it.
---@param file jevlens.File
---@return string label
---@return string highlight
function M.kind(file)
  local function spell(kind)
    return KINDS[kind] or text.printable((kind:gsub("_", " ")))
  end
  if file.kind == "unjudged" then
    return spell(file.kind), "JevLensUnjudged"
  elseif not file.flagged then
    return file["local"] and "not flagged" or "skip", "JevLensMuted"
  elseif file.kind ~= "unsure" then
    return spell(file.kind), "JevLensLook"
  end
  return file.kind_top and file.kind_top ~= "unsure" and spell(file.kind_top) .. "?" or "worth a look",
    "JevLensUnsure"
end

---@param kind string
---@return string
function M.debris_kind(kind)
  return DEBRIS[kind] or text.printable(kind)
end

---"4 comments 1 log".
---@param counts table<string, integer>
---@return string
function M.debris_counts(counts)
  local parts = {}
  for kind, n in vim.spairs(counts) do
    if n > 0 then
      table.insert(parts, text.count(n, M.debris_kind(kind)))
    end
  end
  return table.concat(parts, " ")
end

---@param claim { kind: string, command?: string }
---@return string
function M.false_claim(claim)
  local subject = claim.command and ("`%s`"):format(claim.command) or "the " .. claim.kind
  return ("the agent said that %s passed, and it did not"):format(subject)
end

---The overall answer, as the popup's header has it.
---@param verdict jevlens.Verdict
---@return string label
---@return string highlight
function M.overall(verdict)
  local p_ok = verdict.look.p_ok
  local flagged, unjudged = #verdicts.flagged(verdict), #verdicts.unjudged(verdict)
  if verdicts.is_green(verdict) then
    return vim.trim("look: no " .. M.probability(p_ok and 1 - p_ok)), "JevLensOk"
  elseif verdicts.is_alarming(verdict) or #verdicts.failing_checks(verdict) > 0 then
    return "look: yes", "JevLensLook"
  elseif verdict.judge.failed then
    return "Jev failed", "JevLensFailed"
  elseif verdict.judge.backend == "local" then
    return "local ranking", "JevLensLocal"
  elseif flagged == 0 then
    return #verdict.unverified > 0 and "look: unverified changes" or "look: unsure · no file stands out",
      "JevLensUnsure"
  elseif flagged == unjudged then
    return ("look: %d not judged"):format(unjudged), "JevLensUnjudged"
  elseif verdict.look.verdict == "look" then
    return vim.trim("look: yes " .. M.probability(p_ok and 1 - p_ok)), "JevLensLook"
  end
  return "look: unsure", "JevLensUnsure"
end

---"a.rs", or "a.rs and 2 more".
---@param names string[]
local function first_of(names)
  return #names > 1 and ("%s and %d more"):format(names[1], #names - 1) or names[1]
end

---What stands out in a verdict that is not green, gravest first.
---@param verdict jevlens.Verdict
---@return string[]
local function concerns(verdict)
  local found = {}
  local function add(format, items, name)
    local names = vim.tbl_map(function(item)
      return item[name] or "file"
    end, items)
    if #names > 0 then
      table.insert(found, format:format(first_of(names)))
    end
  end
  if verdict.false_claim then
    table.insert(found, M.false_claim(verdict.false_claim))
  end
  local scored = vim.tbl_filter(function(file)
    return file.flagged and file.kind ~= "unjudged"
  end, verdict.files)
  add("rule %s failed", verdicts.rules(verdict, "FAIL"), "id")
  add("look at %s", scored, "path")
  add("%s not judged", verdicts.unjudged(verdict), "path")
  add("%s unverified", verdict.unverified, "file")
  add("%s failing", verdicts.failing_checks(verdict), "kind")
  add("rule %s not checked", verdicts.rules(verdict, "UNAVAILABLE"), "id")
  add("rule %s may be broken", verdicts.rules(verdict, "WARN"), "id")
  return found
end

---The verdict in one line, for when it does not open the popup.
---@param verdict jevlens.Verdict
---@return string line
---@return integer level
function M.line(verdict)
  local parts, levels = {}, vim.log.levels
  local function add(part)
    parts[#parts + 1] = part or nil
  end
  if verdict.notify_only == "ignored" and #verdict.summary.skipped > 0 then
    return "only ignored files changed: " .. first_of(verdict.summary.skipped), levels.INFO
  end
  local green, found = verdicts.is_green(verdict), concerns(verdict)
  local local_only = verdict.judge.backend == "local"
  local p_ok = verdict.look.p_ok and (" (p_ok %.2f)"):format(verdict.look.p_ok) or ""
  add(verdict.stale and "stale")
  add(verdict.judge.failed and "Jev failed" or local_only and "local ranking only")
  if green then
    add("nothing needs you" .. p_ok)
  elseif #found > 0 then
    vim.list_extend(parts, found)
  else
    add(local_only and "no file stands out" or "uneasy" .. p_ok .. ", no file stands out")
  end
  add(QUIET[verdict.notify_only])
  add(#verdict.summary.skipped > 0 and "skipped " .. first_of(verdict.summary.skipped))
  add(#verdict.debris > 0 and ("%d to strip"):format(#verdict.debris))
  add(verdict.judge.error)
  vim.list_extend(parts, verdict.notes)
  local level = verdict.judge.failed and levels.ERROR
    or green and not verdict.stale and levels.INFO
    or levels.WARN
  return table.concat(parts, " · "), level
end

---A few words for a statusline. They hold nothing from the repository, so they need no escaping.
---@param reading jevlens.Reading
---@return string text
---@return string highlight
function M.status(reading)
  local verdict = reading.verdict
  if not verdict then
    return reading.problem and "lens: unreadable" or "", reading.problem and "JevLensFailed" or "JevLensMuted"
  end
  local unjudged = #verdicts.unjudged(verdict)
  local scored = #verdicts.flagged(verdict) - unjudged
  local parts = {}
  local function add(part)
    parts[#parts + 1] = part or nil
  end
  add(verdicts.is_green(verdict) and "ok")
  add(verdict.false_claim and "false claim")
  add(#verdicts.rules(verdict, "FAIL") > 0 and "rule failed")
  add(#verdicts.failing_checks(verdict) > 0 and "check failing")
  add(scored > 0 and ("%d to look at"):format(scored))
  add(unjudged > 0 and ("%d not judged"):format(unjudged))
  add(#verdict.unverified > 0 and ("%d unverified"):format(#verdict.unverified))
  add(verdict.judge.failed and "Jev failed" or verdict.judge.backend == "local" and "local")
  add(#parts == 0 and "unsure")
  add(verdict.stale and "stale")
  local _, highlight = M.overall(verdict)
  return "lens: " .. table.concat(parts, ", "), verdict.stale and "JevLensStale" or highlight
end

return M
