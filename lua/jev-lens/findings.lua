-- Puts reasons, debris and the remarks about a file in `vim.diagnostic` and the quickfix list.

local config = require("jev-lens.config")
local repos = require("jev-lens.repo")
local text = require("jev-lens.text")
local verdicts = require("jev-lens.verdict")

local M = {}

local TITLE = "jev-lens"

local TYPES = { look = "E", unsure = "W", unjudged = "W" }

local SEVERITIES = { E = "ERROR", W = "WARN", N = "HINT" }

local namespace = vim.api.nvim_create_namespace("jev-lens")

---@class jevlens.Finding
---@field path string
---@field line? integer
---@field end_line? integer
---@field code string
---@field message string
---@field type "E"|"W"|"N" As the quickfix list has them.
---@field content? string What the first line held when it was judged.

---@param verdict jevlens.Verdict
---@return jevlens.Finding[]
local function collect(verdict)
  local found = {}
  for _, remark in ipairs(verdict.labels.remarks) do
    if remark.path then
      table.insert(found, {
        path = remark.path,
        line = remark.line,
        code = remark.topic,
        message = ("%s: %s"):format(remark.topic, remark.text),
        type = TYPES[remark.tone] or "N",
      })
    end
  end
  for _, file in ipairs(verdict.files) do
    for _, reason in ipairs(verdicts.reasons(file)) do
      table.insert(found, {
        path = file.path,
        line = reason.line,
        code = reason.code,
        message = reason.text,
        type = file.flagged and "W" or "N",
      })
    end
    if file.flagged and #file.reasons == 0 then
      table.insert(found, {
        path = file.path,
        line = verdicts.flagged_line(file),
        code = "flagged",
        message = table.concat({ file.labels.kind, file.labels.places }, " "),
        type = "W",
      })
    end
  end
  for _, item in ipairs(verdict.debris) do
    table.insert(found, {
      path = item.file,
      line = item.line,
      end_line = item.end_line,
      code = "debris",
      message = item.label,
      type = "N",
      content = item.lines[1],
    })
  end
  return found
end

---@param buffer integer
---@param finding jevlens.Finding
---@return vim.Diagnostic?
local function diagnostic(buffer, finding)
  local lnum = math.min(finding.line, vim.api.nvim_buf_line_count(buffer)) - 1
  local line = vim.api.nvim_buf_get_lines(buffer, lnum, lnum + 1, true)[1]
  if finding.content and vim.trim(line) ~= vim.trim(finding.content) then
    return nil
  end
  return {
    bufnr = buffer,
    lnum = lnum,
    end_lnum = lnum,
    col = #line:match("^%s*"),
    end_col = #line,
    severity = vim.diagnostic.severity[SEVERITIES[finding.type]],
    source = TITLE,
    code = finding.code,
    message = text.printable(finding.message),
  }
end

local diagnosed = false

---Marks the findings that have a line, in the buffers that are loaded.
---@param repo? jevlens.Repo
---@param verdict? jevlens.Verdict
function M.diagnose(repo, verdict)
  -- `vim.diagnostic` is slow to load, so it is left alone until there is something to mark.
  if diagnosed then
    vim.diagnostic.reset(namespace)
  end
  if not repo or not verdict or not config.options.diagnostics then
    return
  end
  local buffers, marks = repos.buffers(), {}
  for _, finding in ipairs(collect(verdict)) do
    local buffer = finding.line and buffers[repos.file_name(repo, finding.path)]
    if buffer then
      marks[buffer] = marks[buffer] or {}
      marks[buffer][#marks[buffer] + 1] = diagnostic(buffer, finding)
    end
  end
  for buffer, diagnostics in pairs(marks) do
    diagnosed = true
    vim.diagnostic.set(namespace, buffer, diagnostics)
  end
end

---Makes the findings the current quickfix list.
---@param repo? jevlens.Repo
---@param verdict? jevlens.Verdict
---@return integer count
function M.list(repo, verdict)
  local items = {}
  for index, finding in ipairs(verdict and collect(verdict) or {}) do
    items[index] = {
      filename = vim.fn.fnamemodify(repos.file_name(assert(repo), finding.path), ":."),
      lnum = finding.line or 1,
      end_lnum = finding.end_line,
      type = finding.type,
      text = text.printable(finding.message .. (finding.content and ": " .. vim.trim(finding.content) or "")),
    }
  end
  local ours = vim.fn.getqflist({ title = true }).title == TITLE
  if ours or #items > 0 then
    vim.fn.setqflist({}, ours and "r" or " ", { title = TITLE, items = items })
  end
  return #items
end

---Brings the diagnostics up to date, and the quickfix list unless another list is in use.
---@param repo? jevlens.Repo
---@param verdict? jevlens.Verdict
function M.publish(repo, verdict)
  M.diagnose(repo, verdict)
  local current = vim.fn.getqflist({ title = true, size = true })
  if current.title == TITLE or current.size == 0 then
    M.list(repo, verdict)
  end
end

return M
