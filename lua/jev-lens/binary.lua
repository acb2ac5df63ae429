-- Runs the jev-lens binary, never waiting for it.

local config = require("jev-lens.config")

local M = {}

M.TOO_OLD = "the jev-lens binary is too old for this plugin; update it"

---The arguments that start the binary: `cmd`, else what `judge_cmd` begins with, else its name.
---@return string[]
function M.command()
  local cmd, judge = config.options.cmd, config.options.judge_cmd
  if type(cmd) == "string" then
    return { vim.fs.normalize(cmd) }
  elseif cmd then
    return vim.list_slice(cmd)
  elseif judge and #judge > 1 and judge[#judge] == "judge" then
    return vim.list_slice(judge, 1, #judge - 1)
  elseif judge and vim.fs.basename(judge[#judge]) == "jev-lens" then
    return vim.list_slice(judge)
  end
  return { "jev-lens" }
end

---Runs any program. `on_exit` gets its output, or nil and the reason.
---@param argv string[]
---@param options vim.SystemOpts
---@param on_exit fun(output?: string, failure?: string)
function M.spawn(argv, options, on_exit)
  on_exit = vim.schedule_wrap(on_exit)
  local started, failure = pcall(vim.system, argv, options, function(result)
    if result.code == 0 and result.signal == 0 then
      return on_exit(result.stdout or "")
    end
    local said =
      vim.trim(result.stderr or ""):gsub("^jev%-lens: ", ""):gsub("^[Ee]rror: ", ""):gsub("%s*\n%s*", " ")
    local status = result.signal == 0 and "status " .. result.code or "signal " .. result.signal
    on_exit(nil, said ~= "" and said or ("`%s` ended with %s"):format(argv[1], status))
  end)
  if not started then
    on_exit(
      nil,
      ("cannot run `%s` (%s)"):format(argv[1], tostring(failure):match("E%u%u+: [%l ]*%l") or failure)
    )
  end
end

---The binary finds its own data directory, unless the `data_dir` option names one.
local function environment()
  local dir = config.options.data_dir
  return { JEV_LENS_DIR = dir and vim.fs.normalize(vim.fn.fnamemodify(dir, ":p"), { expand_env = false }) }
end

---Runs a subcommand in `dir`. `on_exit` gets its output, or nil and the reason.
---@param dir string
---@param subcommand string
---@param args string[]
---@param on_exit fun(output?: string, failure?: string)
function M.try(dir, subcommand, args, on_exit)
  local judge = subcommand == "judge" and config.options.judge_cmd
  local argv = judge and vim.list_slice(judge) or vim.list_extend(M.command(), { subcommand })
  vim.list_extend(argv, { "--cwd", dir })
  vim.list_extend(argv, args)
  M.spawn(argv, { cwd = dir, env = environment() }, function(output, failure)
    if failure and vim.fn.executable(argv[1]) == 0 then
      failure = failure .. "; install it, or set `cmd` in setup()"
    elseif failure and failure:find("^unrecognized subcommand") then
      failure = M.TOO_OLD
    end
    on_exit(output, failure)
  end)
end

---Like `try` in the root of `repo`, but shows a failure to the person.
---@param repo jevlens.Repo
---@param subcommand string
---@param args string[]
---@param on_exit? fun(output?: string)
function M.run(repo, subcommand, args, on_exit)
  M.try(repo.root, subcommand, args, function(output, failure)
    if failure then
      require("jev-lens.notify").say(failure, vim.log.levels.ERROR)
    end
    if on_exit then
      on_exit(output)
    end
  end)
end

---Like `run` with `--json`. `on_success` gets the report, after `on_exit`, which is always called.
---@param repo jevlens.Repo
---@param subcommand string
---@param args string[]
---@param on_success fun(report: table)
---@param on_exit? fun()
function M.json(repo, subcommand, args, on_success, on_exit)
  M.run(repo, subcommand, vim.list_extend({ "--json" }, args), function(output)
    if on_exit then
      on_exit()
    end
    local ok, report = pcall(vim.json.decode, output, { luanil = { object = true } })
    if ok and type(report) == "table" then
      on_success(report)
    elseif output then
      require("jev-lens.notify").warn(("`jev-lens %s --json` printed no JSON"):format(subcommand))
    end
  end)
end

return M
