-- Measuring and fitting text by screen cells.

local M = {}

---Anchored, this is quicker than a search for any other character.
---@param text string
local function is_plain(text)
  return text:find("^[ -~]*$") ~= nil
end

---@param text string
---@return integer
function M.width(text)
  return is_plain(text) and #text or vim.api.nvim_strwidth(text)
end

---`text` as one line, with control characters spelled out.
---@param text string
---@return string
function M.printable(text)
  if is_plain(text) then
    return text
  end
  return vim.fn.strtrans((text:gsub("[\t\r\n%z]", " ")))
end

---The first or the last characters of `text` that fit in `cells`.
---@param text string
---@param cells integer
---@param from_end boolean
local function fitting(text, cells, from_end)
  local length = vim.fn.strchars(text, true)
  for count = math.min(cells, length), 1, -1 do
    local part = vim.fn.strcharpart(text, from_end and length - count or 0, count, 1)
    if M.width(part) <= cells then
      return part
    end
  end
  return ""
end

---@param text string
---@param cells integer
---@return string
function M.cut(text, cells)
  if M.width(text) <= cells then
    return text
  end
  return cells > 0 and fitting(text, cells - 1, false) .. "…" or ""
end

---Like `cut`, but keeps the end, which is what tells paths apart.
---@param text string
---@param cells integer
---@return string
function M.cut_start(text, cells)
  return M.width(text) <= cells and text or "…" .. fitting(text, cells - 1, true)
end

---@param text string
---@param cells integer
---@return string
function M.pad(text, cells)
  return text .. (" "):rep(cells - M.width(text))
end

---`text` broken at spaces into at most `limit` lines of `cells`.
---@param text string
---@param cells integer
---@param limit integer
---@return string[]
function M.wrap(text, cells, limit)
  local lines = {}
  while #lines < limit - 1 and M.width(text) > cells do
    local head = fitting(text, cells, false)
    head = head:match("^(.+ )") or head
    table.insert(lines, vim.trim(head))
    text = text:sub(#head + 1)
  end
  table.insert(lines, M.cut(text, cells))
  return lines
end

---"1 file", "2 files".
---@param n integer
---@param noun string
---@return string
function M.count(n, noun)
  return ("%d %s%s"):format(n, noun, n == 1 and "" or "s")
end

return M
