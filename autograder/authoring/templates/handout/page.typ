#let horizontalrule = line(length: 100%, stroke: 0.5pt + luma(200))
#set document(title: [$title$], date: none)
#set page(paper: "us-letter", margin: (x: 2.4cm, y: 2.3cm), numbering: "1")
#set text(font: "New Computer Modern", size: 10.5pt, lang: "en")
#set par(leading: 0.62em, spacing: 1.05em)
#show heading: set text(fill: rgb("#1d3f6e"))
#show heading: set block(above: 1.6em, below: 0.9em)
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 2): set text(size: 11pt)
#show link: set text(fill: rgb("#1d5fae"))
#show raw.where(block: true): block.with(fill: luma(245), inset: 8pt, width: 100%)
#set table(inset: (x: 5pt, y: 4.5pt), stroke: (_, y) => (bottom: 0.4pt + luma(200)))
#set table.hline(stroke: 0.7pt)
#show table: set text(size: 9.5pt)
#show table.cell: set align(left)
#show table.cell.where(y: 0): strong
#set figure(numbering: none)
#show figure: set block(spacing: 1.4em)
#show figure.where(kind: table): it => context {
  set block(breakable: measure(it, width: 16cm).height > 10cm)
  it
}
#show figure.caption: set text(size: 9.5pt)

#text(fill: luma(90))[$course$]
#block(above: 0.9em, below: 1.4em, text(size: 20pt, weight: "bold")[$title$])

$body$
