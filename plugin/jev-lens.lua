if vim.fn.has("nvim-0.10") == 0 then
  vim.notify("jev-lens needs Neovim 0.10 or later", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("JevLens", function(command)
  require("jev-lens.command").run(command)
end, {
  nargs = "*",
  range = true,
  desc = "Show or act on the pending jev-lens verdict",
  complete = function(lead, line)
    return require("jev-lens.command").complete(lead, line)
  end,
})
