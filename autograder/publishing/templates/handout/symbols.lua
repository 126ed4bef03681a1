-- A pandoc filter for the PDF. Pandoc spells mathematical symbols by names, such as `sect`, that Typst
-- renames from one version to the next. The characters themselves always work.

local function written(formula, format)
  local options = { html_math_method = "mathml", wrap_text = "none" }
  return (pandoc.write(pandoc.Pandoc(pandoc.Plain(formula)), format, options):gsub("%s+$", ""))
end

function Math(formula)
  local characters = {}
  for _, code in utf8.codes(written(formula, "html")) do
    if code >= 0x2190 then -- Accents, which are functions in Typst, come before the arrows.
      local character = utf8.char(code)
      characters[written(pandoc.Math("InlineMath", character), "typst"):sub(2, -2)] = character
    end
  end
  characters.parallel = not formula.text:find("\\parallel") and "‖" or nil -- Pandoc's spelling of \|.
  local text = (written(formula, "typst") .. '""'):gsub('(.-)(%b"")', function(symbols, words)
    return symbols:gsub("%a[%a.]*%(?", characters) .. words
  end)
  return pandoc.RawInline("typst", text:sub(1, -3))
end
