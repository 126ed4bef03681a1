-- A pandoc filter for the web page. Pandoc writes MathML 3, and Chromium knows only MathML Core.

local ACCENTS = { ["\u{302}"] = "ˆ", ["\u{303}"] = "˜", ["\u{304}"] = "¯", ["\u{307}"] = "˙", ["‾"] = "¯" }

local function mathml(formula)
  local options = { html_math_method = "mathml", wrap_text = "none" }
  local text = pandoc.write(pandoc.Pandoc(pandoc.Plain(formula)), "html", options):gsub("%s+$", "")
  text = text:gsub('<mo accent="true">(.-)</mo>', function(mark)
    return ACCENTS[mark] and '<mo stretchy="false" class="accent">' .. ACCENTS[mark] .. "</mo>"
  end)
  text = text:gsub("<mover>.-</mover>", function(pair)
    return pair:find('"accent"') and pair:gsub("^<mover>", '<mover accent="true">')
  end)
  text = text:gsub('<mi mathvariant="normal">(%a%a+)</mi>', '<mi class="operator">%1</mi>')
  text = text:gsub('(<mo stretchy="false" form="%a+")>∥', '%1 lspace="0" rspace="0">‖')
  text = text:gsub("<mi>([+=−])</mi>", "<mo>%1</mo>"):gsub("<mo>%*</mo>", "<mo>∗</mo>")
  text = text:gsub("<m[io]>(\u{2032})</m[io]>", '<mo class="prime">%1</mo>')
  text = text:gsub("<m[io]>(\u{2033})</m[io]>", '<mo class="prime">%1</mo>')
  text = text:gsub("text%-align: right", "%0; text-align: -webkit-right")
  if formula.text:find("\\begin{align") then
    text = text:gsub("<mtable>", '<mtable displaystyle="true">')
  end
  return text
end

-- Punctuation stays on the line of the formula before it.
function Inlines(inlines)
  for index, inline in ipairs(inlines) do
    if inline.t == "Math" then
      local text, after = mathml(inline), inlines[index + 1]
      if inline.mathtype == "InlineMath" and after and after.t == "Str" then
        local formula = pandoc.RawInline("html", text)
        inlines[index] = pandoc.Span({ formula, inlines:remove(index + 1) }, { class = "together" })
      else
        inlines[index] = pandoc.RawInline("html", text)
      end
    end
  end
  return inlines
end
