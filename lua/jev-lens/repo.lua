-- The repository of the current buffer, and the paths inside it.
--
-- A *path* is relative to the root and spelled as the verdict spells it, which for odd names is
-- git's C-quoted form. A *file name* is absolute and literal.

local binary = require("jev-lens.binary")

local M = {}

---@class jevlens.Repo
---@field root string The real path of the work tree.
---@field data string The directory that holds its verdict.
---@field verdict string The verdict's file.

local ESCAPES = { a = "\a", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", v = "\v" }

---The name of `path` as git has it.
---@param path string
---@return string
function M.unquote(path)
  local quoted = path:match('^"(.*)"$')
  if not quoted then
    return path
  end
  return (
    quoted:gsub("\\(.)(%d?%d?)", function(first, digits)
      local byte = (first .. digits):match("^[0-3][0-7][0-7]$")
      return byte and string.char(tonumber(byte, 8)) or (ESCAPES[first] or first) .. digits
    end)
  )
end

---The work tree of the last file that was current, and the working directory at that time.
---@type string?, string?
local tree, cwd

---Where to look for the repository: at the current buffer's file. A buffer that is no file stays
---with the one before it, until the working directory changes.
---@return string?
function M.directory()
  local name = vim.api.nvim_buf_get_name(0)
  if vim.bo.buftype == "" and vim.startswith(name, "/") then
    tree = vim.fs.root(vim.uv.fs_realpath(name) or name, ".git")
  elseif cwd ~= vim.uv.cwd() then
    tree = nil
  end
  cwd = vim.uv.cwd()
  return tree or cwd
end

---Asks the binary for the repository of `dir`. Outside one, `on_found` gets nothing.
---@param dir? string
---@param on_found fun(repo?: jevlens.Repo, problem?: string)
function M.find(dir, on_found)
  if not dir then
    return on_found()
  end
  binary.try(dir, "paths", { "--json" }, function(output, failure)
    local ok, paths = pcall(vim.json.decode, output, { luanil = { object = true } })
    if not ok or type(paths) ~= "table" then
      return on_found(nil, failure or "`jev-lens paths --json` printed no JSON; check `cmd` in setup()")
    end
    on_found(paths.root and {
      root = M.unquote(paths.root),
      data = M.unquote(paths.data),
      verdict = M.unquote(paths.verdict),
    })
  end)
end

---@param repo jevlens.Repo
---@param path string
---@return string
function M.file_name(repo, path)
  return repo.root .. "/" .. M.unquote(path)
end

---`name` with the links among its directories resolved, to compare with a `file_name`.
---@param name string Absolute, or relative to the working directory.
---@return string
function M.resolve(name)
  local dir = vim.fs.dirname(name)
  return (vim.uv.fs_realpath(dir) or vim.fn.fnamemodify(dir, ":p"):gsub("/$", ""))
    .. "/"
    .. vim.fs.basename(name)
end

---The loaded buffers, by file name.
---@return table<string, integer>
function M.buffers()
  local buffers = {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local name = vim.api.nvim_buf_get_name(buffer)
    if name ~= "" and vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == "" then
      buffers[vim.uv.fs_realpath(name) or name] = buffer
    end
  end
  return buffers
end

return M
