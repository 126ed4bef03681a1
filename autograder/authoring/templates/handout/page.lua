-- A pandoc filter for both pages.

-- A picture from anywhere else would be missing from the handout, or fetched from the network.
local function check(source)
  local file = source:gsub("^%./", ""):match("^figures/[^/]+$") and io.open(source)
  if not file then
    io.stderr:write("The picture " .. source .. " is not in figures/. Put it there, named without spaces.\n")
    os.exit(1)
  end
  file:close()
end

local function raw(element)
  for source in element.text:gmatch("src=[\"']([^\"']*)") do check(source) end
end

RawBlock, RawInline = raw, raw

function Image(image)
  check(image.src)
end

-- The first heading is the title, and the sections move up a level.
function Pandoc(document)
  local first = document.blocks[1]
  document.meta.title = document.meta.course
  if first and first.t == "Header" then
    document.meta.title = document.blocks:remove(1).content
  end
  document.meta.pagetitle = pandoc.utils.stringify(document.meta.title)
  return document:walk({
    Header = function(header)
      header.level = math.max(header.level - 1, 1)
      return header
    end,
  })
end
