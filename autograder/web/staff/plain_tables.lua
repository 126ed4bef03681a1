-- Keeps what pandoc's Markdown would leave out: tables that pipes cannot hold, and a document's title.

local BREAK = { pandoc.Space(), pandoc.Str("¶"), pandoc.Space() }

local function rows_of(tbl)
  local rows = pandoc.List(tbl.head.rows):clone()
  for _, body in ipairs(tbl.bodies) do
    rows:extend(body.head)
    rows:extend(body.body)
  end
  rows:extend(tbl.foot.rows)
  return rows
end

-- Whether a cell can be written on one line, between pipes.
local function fits(cell)
  local ok = cell.row_span == 1 and cell.col_span == 1
  local function has_no_pipe(item) ok = ok and not item.text:find("|", 1, true) end
  cell.contents:walk({
    Block = function(block) ok = ok and (block.t == "Para" or block.t == "Plain") end,
    Math = has_no_pipe,
    Code = has_no_pipe,
  })
  return ok
end

local function one_line(cell)
  return { pandoc.Plain(pandoc.utils.blocks_to_inlines(cell.contents, BREAK):walk({
    LineBreak = function() return BREAK end,
    Math = function(formula) return pandoc.Math("InlineMath", (formula.text:gsub("\n", " "))) end,
  })) }
end

function Table(tbl)
  local lines, unrolled, simple = pandoc.List(), pandoc.Blocks({}), true
  for _, row in ipairs(rows_of(tbl)) do
    lines:insert(row.cells:map(one_line))
    for _, cell in ipairs(row.cells) do
      simple = simple and fits(cell)
      unrolled:insert(pandoc.Div(cell.contents:walk({ Plain = function(p) return pandoc.Para(p.content) end })))
    end
    unrolled:insert(pandoc.HorizontalRule())
  end
  if simple and #lines > 0 then
    local aligns = tbl.colspecs:map(function(spec) return spec[1] end)
    local widths = aligns:map(function() return 0 end)
    local head = #tbl.head.rows > 0 and lines:remove(1) or {}
    unrolled = pandoc.Blocks({ pandoc.utils.from_simple_table(pandoc.SimpleTable({}, aligns, widths, head, lines)) })
  else
    io.stderr:write("Unrolled a table\n")
  end
  return unrolled .. tbl.caption.long
end

function Pandoc(document)
  for _, name in ipairs({ "abstract", "subtitle", "title" }) do
    local kind = pandoc.utils.type(document.meta[name])
    if kind == "Inlines" or kind == "Blocks" then
      document.blocks:insert(1, pandoc.Div(kind == "Blocks" and document.meta[name] or pandoc.Para(document.meta[name])))
    end
  end
  return document
end
