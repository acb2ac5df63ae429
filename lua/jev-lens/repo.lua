-- The repository that Neovim is in, and the paths inside it.
--
-- A *path* is relative to the root and spelled as the verdict spells it, which for odd names is
-- git's C-quoted form. A *file name* is absolute and literal.

local config = require("jev-lens.config")

local M = {}

---@class jevlens.Repo
---@field root string The real path of the work tree.
---@field data string The directory that holds its verdict.

---The repository of the working directory, as the binary would find it.
---@return jevlens.Repo?
function M.current()
  -- The system's own idea of the working directory has its links resolved.
  local cwd = vim.uv.cwd()
  if not cwd then
    return nil
  end
  for dir in vim.fs.parents(cwd .. "/.git") do
    if vim.uv.fs_stat(dir .. "/.git") then
      return { root = dir, data = ("%s/repos/%s"):format(config.data_dir(), vim.fn.sha256(dir):sub(1, 16)) }
    end
  end
end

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
