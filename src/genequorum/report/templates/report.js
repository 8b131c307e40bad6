const FILTER_FROM_ROWS = 9;
const words = new Intl.Collator("en", { numeric: true });

function compare(a, b) {
  const [x, y] = [a, b].map((text) => parseFloat(text.replaceAll(",", "")));
  return Number.isNaN(x) || Number.isNaN(y) ? words.compare(a, b) : x - y;
}

for (const table of document.querySelectorAll("table.data")) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    if (body.rows[0].cells[column].classList.contains("number")) heading.className = "number";
    heading.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => (other.ariaSort = null));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const text = (row) => row.cells[column].textContent;
      body.append(...[...body.rows].sort((a, b) => sign * compare(text(a), text(b))));
    });
  });
  if (body.rows.length >= FILTER_FROM_ROWS) {
    const filter = document.createElement("input");
    Object.assign(filter, { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
    filter.addEventListener("input", () => {
      const wanted = filter.value.toLowerCase();
      for (const row of body.rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
    });
    table.parentElement.before(filter);
  }
}

for (const link of document.querySelectorAll(".glance a")) {
  link.addEventListener("click", () => (document.getElementById(link.hash.slice(1)).open = true));
}

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details.comparison:not([open])")];
  openedForPrint.forEach((section) => (section.open = true));
});
addEventListener("afterprint", () => openedForPrint.forEach((section) => (section.open = false)));
