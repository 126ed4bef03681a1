// The student table. Only a page of rows is drawn, so a class of thousands opens at once.
const PAGE = 100;
const TEXT_COLUMNS = 3;
const byId = (id) => document.getElementById(id);
const HAS_WRITTEN = byId("rows").hasAttribute("data-written");
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const alphabet = new Intl.Collator(undefined, { numeric: true });
const students = JSON.parse(byId("rows").textContent).map(([address, flagged, notes, ...cells]) => ({
  address, flagged, notes, cells, words: plain([...cells.slice(0, TEXT_COLUMNS), notes].join(" ")),
}));
const headings = [...document.querySelectorAll("#students th:has(button)")];
let shown = PAGE;

function link(text, href) {
  return Object.assign(document.createElement("a"), { textContent: text, href });
}

function tableRow({ address, flagged, notes, cells }) {
  const row = Object.assign(document.createElement("tr"), { className: flagged ? "flagged" : "", title: notes });
  cells.forEach((value, column) => {
    Object.assign(row.insertCell(), { textContent: value, className: column < TEXT_COLUMNS ? "" : "number" });
  });
  const links = row.insertCell(TEXT_COLUMNS);
  if (address) {
    const page = `staff/pages/${address}.html`;
    row.cells[0].replaceChildren(link(cells[0], page));
    links.append(link("feedback", `students/${address}/feedback.html`), link("code", `${page}#code`));
    if (HAS_WRITTEN) links.append(link("written", `${page}#written`));
  }
  return row;
}

function draw(count = PAGE) {
  const words = plain(byId("search").value).split(/\s+/);
  const onlyFlagged = byId("flagged").checked;
  const found = students.filter((s) => (s.flagged || !onlyFlagged) && words.every((word) => s.words.includes(word)));
  shown = Math.min(count, found.length);
  document.querySelector("#students tbody").replaceChildren(...found.slice(0, shown).map(tableRow));
  byId("found").textContent = `Showing ${shown} of ${found.length}`;
  byId("more").hidden = shown === found.length;
}

function sort(column) {
  const sign = headings[column].ariaSort === "ascending" ? -1 : 1;
  const compare = column < TEXT_COLUMNS ? alphabet.compare : (a, b) => a - b;
  students.sort(({ cells: { [column]: a } }, { cells: { [column]: b } }) =>
    a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b));
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
  draw();
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sort(column)));
for (const id of ["search", "flagged"]) byId(id).addEventListener("input", () => draw());
byId("more").addEventListener("click", () => draw(shown + 5 * PAGE));
addEventListener("pageshow", () => draw(shown || PAGE)); // going back restores the search box after this script
sort(0);
