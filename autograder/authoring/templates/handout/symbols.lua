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
  characters.parallel = "‖" -- Pandoc's spelling of \|.
  formula.text = formula.text:gsub("\\parallel%f[%A]", "\\;\\|\\;")
  local text = (written(formula, "typst") .. '""'):gsub('(.-)(%b"")', function(symbols, words)
    symbols = symbols:gsub("%a[%a.]*%(?", characters)
    symbols = symbols:gsub("#h%(0em%)", "thick"):gsub("#h%(%-1em%)", "#h(-0.17em)") -- \; and \!, rounded down
    for _, bar in ipairs({ "\\|", "‖" }) do -- Typst would show the spaces round these.
      symbols = symbols:gsub("([^\\$]) " .. bar, "%1" .. bar):gsub(bar .. " ([^$])", bar .. "%1")
    end
    if formula.text:find("\\begin{cases}") then
      symbols = symbols:gsub(" & ", " & quad ")
    end
    return symbols .. words:gsub('^" (.+)', '"%1'):gsub('(.+) "$', '%1"')
  end)
  return pandoc.RawInline("typst", text:sub(1, -3))
end
