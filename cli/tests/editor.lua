-- Edits a bot in Neovim, with darwinjit as its language server. `.ci/run` starts it, and names the binary in DARWINJIT.

local function edit()
  vim.cmd("edit " .. vim.fn.tempname() .. ".txt")
  vim.api.nvim_buf_set_lines(0, 0, -1, true, { "def range 40", "cond *.eye5 .range > start", ".shoot -1 store stop" })
  local client = vim.lsp.start_client({ cmd = { os.getenv("DARWINJIT"), "lsp" } })
  vim.lsp.buf_attach_client(0, client)

  local function await_warnings(count)
    local function has_them()
      return #vim.diagnostic.get(0) == count
    end
    assert(vim.wait(20000, has_them), "there are not " .. count .. " warnings")
  end
  local function ask(method, line, character)
    local place = { line = line, character = character }
    local params = {
      textDocument = vim.lsp.util.make_text_document_params(),
      position = place,
      range = { start = place, ["end"] = place },
    }
    return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 20000)[client].result
  end

  await_warnings(1)
  vim.lsp.util.apply_workspace_edit(ask("codeAction", 2, 0)[1].edit, "utf-16")
  assert(vim.fn.getline(3) == "-1 .shoot store stop", "the fix was not made")
  await_warnings(0)
  assert(ask("hover", 1, 8).contents.value:find("cell 505"), "there is no meaning")
  assert(ask("definition", 1, 14).range.start.line == 0, "the def is not found")
  assert(ask("completion", 1, 13)[1].label == "range", "the def is not offered")
  assert(ask("documentSymbol", 0, 0)[2].name == "gene 1", "there is no outline")
end

local succeeded, problem = pcall(edit)
print(succeeded and "Neovim gets every answer.\n" or problem)
vim.cmd(succeeded and "quitall!" or "cquit")
