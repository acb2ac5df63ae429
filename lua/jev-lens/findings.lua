-- Puts the verdict's findings in `vim.diagnostic` and the quickfix list.

local config = require("jev-lens.config")
local repos = require("jev-lens.repo")
local text = require("jev-lens.text")

local M = {}

local TITLE = "jev-lens"

local TYPES = { error = "E", warning = "W" }

local SEVERITIES = { error = "ERROR", warning = "WARN" }

local namespace = vim.api.nvim_create_namespace("jev-lens")

---The findings that are about a file. One of debris has what its first line held when it was judged.
---@param verdict jevlens.Verdict
---@return [jevlens.Finding, string?][]
local function collect(verdict)
  local contents, found = {}, {}
  for _, item in ipairs(verdict.debris) do
    contents[item.line .. ":" .. item.file] = item.lines[1]
  end
  for _, it in ipairs(verdict.findings) do
    if it.path then
      table.insert(
        found,
        { it, it.code == "debris" and contents[(it.lines[1] or 0) .. ":" .. it.path] or nil }
      )
    end
  end
  return found
end

---@param buffer integer
---@param finding jevlens.Finding
---@param content? string
---@return vim.Diagnostic?
local function diagnostic(buffer, finding, content)
  local lnum = math.min(finding.lines[1], vim.api.nvim_buf_line_count(buffer)) - 1
  local line = vim.api.nvim_buf_get_lines(buffer, lnum, lnum + 1, true)[1]
  if content and vim.trim(line) ~= vim.trim(content) then
    return nil
  end
  return {
    bufnr = buffer,
    lnum = lnum,
    end_lnum = lnum,
    col = #line:match("^%s*"),
    end_col = #line,
    severity = vim.diagnostic.severity[SEVERITIES[finding.severity] or "HINT"],
    source = TITLE,
    code = finding.code,
    message = text.printable(finding.text),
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
  for _, found in ipairs(collect(verdict)) do
    local finding, content = unpack(found)
    local buffer = finding.lines[1] and buffers[repos.file_name(repo, finding.path)]
    if buffer then
      marks[buffer] = marks[buffer] or {}
      marks[buffer][#marks[buffer] + 1] = diagnostic(buffer, finding, content)
    end
  end
  for buffer, diagnostics in pairs(marks) do
    diagnosed = true
    vim.diagnostic.set(namespace, buffer, diagnostics)
  end
end

---Neovim 0.11 and later hide a diagnostic's words unless asked, but a diff is there to be read.
---@param is_wanted boolean
function M.show_words(is_wanted)
  local global = vim.diagnostic.config() or {}
  local is_hidden = not global.virtual_text and not global.virtual_lines
  if is_hidden then
    vim.diagnostic.config({ virtual_text = is_wanted }, namespace)
  end
end

---Makes the findings the current quickfix list.
---@param repo? jevlens.Repo
---@param verdict? jevlens.Verdict
---@return integer count
function M.list(repo, verdict)
  local items = {}
  for index, found in ipairs(verdict and collect(verdict) or {}) do
    local finding, content = unpack(found)
    items[index] = {
      filename = vim.fn.fnamemodify(repos.file_name(assert(repo), finding.path), ":."),
      lnum = finding.lines[1] or 1,
      end_lnum = finding.lines[2] ~= finding.lines[1] and finding.lines[2] or nil,
      type = TYPES[finding.severity] or "N",
      text = text.printable(finding.text .. (content and ": " .. vim.trim(content) or "")),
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
