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

-- Cuts a displayed formula at each \qquad that no bracket or environment encloses.
local function pieces(tex)
  local found, start = {}, 1
  for from, to in tex:gmatch("()\\qquad()") do
    local piece = tex:sub(start, from - 1)
    local function count(pattern) return select(2, piece:gsub(pattern, "")) end
    if count("{") == count("}") and count("\\left%A") == count("\\right%A") and count("\\begin") == count("\\end")
      and piece:find("%S") and tex:sub(to):find("%S") then
      table.insert(found, piece)
      start = to
    end
  end
  table.insert(found, tex:sub(start))
  return found
end

-- On a narrow screen the pieces go under one another, and one that is still too wide scrolls.
local function displayed(tex)
  local html = ""
  for _, piece in ipairs(pieces(tex)) do
    html = html .. '<span class="scrolls">' .. mathml(pandoc.Math("DisplayMath", piece)) .. "</span>"
  end
  return '<span class="formulas">' .. html .. "</span>"
end

-- The table of questions has a layout of its own for narrow screens.
function Table(element)
  local head = element.head.rows[1]
  if head and #head.cells == 6 and pandoc.utils.stringify(head.cells[6].contents) == "Points" then
    element.classes:insert("tasks")
  end
  return element
end

-- Punctuation stays on the line of the formula before it.
function Inlines(inlines)
  for index, inline in ipairs(inlines) do
    if inline.t == "Math" then
      local text = inline.mathtype == "DisplayMath" and displayed(inline.text) or mathml(inline)
      local after = inlines[index + 1]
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
