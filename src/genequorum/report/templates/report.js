const FILTER_FROM_ROWS = 10;
const FIRST_ROWS = 25;
const LETTERS_ON_PAPER = 118;
const words = new Intl.Collator("en", { numeric: true });
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Taking things away

/** A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text. */
function withoutFormulas(tsv) {
  return tsv.replace(/"(?:[^"]|"")*"|[^\t\n]+/g, (cell) => {
    const risky = /^"?\s*[=+\-@]/.test(cell) && Number.isNaN(Number(cell));
    return risky ? cell.replace(/^"?/, "$&'") : cell;
  });
}

function asTsv(rows) {
  const quoted = (cell) => (/["\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return withoutFormulas(rows.map((row) => row.map(quoted).join("\t") + "\n").join(""));
}

function save(content, name) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function copy(text, button) {
  // A page that is served without HTTPS has only the older way.
  const fill = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
  const older = () => {
    document.addEventListener("copy", fill, { once: true });
    return document.execCommand("copy");
  };
  const done = await (navigator.clipboard?.writeText(text).then(() => true, older) ?? older());
  button.textContent = done ? "Copied" : "Not copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function takeAway(name, rows) {
  const button = (textContent, onclick) =>
    make("button", { type: "button", textContent, onclick, title: `${textContent} ${name}` });
  const tools = make("span", { className: "tools" });
  tools.append(
    button("Copy", (event) => copy(asTsv(rows()), event.target)),
    button("Download", () => save(asTsv(rows()), name)),
  );
  return tools;
}

for (const list of all("[data-genes]")) {
  const rows = () => list.dataset.genes.split("\n").map((gene) => [gene]);
  list.after(takeAway(`${list.dataset.name}.txt`, rows));
}

for (const link of all("a[data-packed]")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    const bytes = Uint8Array.from(atob(link.dataset.packed), (own) => own.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    const file = await new Response(stream).blob();
    save(link.download.endsWith(".tsv") ? withoutFormulas(await file.text()) : file, link.download);
  });
}

// Tables

const texts = (row) => [...row.cells].map((cell) => cell.textContent);
const squeezed = (text) => text.normalize("NFKC").replace(/\s/g, "").toLowerCase();

function sortKey(text) {
  const startsWithNumber = /^[-+]?[\d.,]+(e[-+]?\d+)?($|\s|%)/.test(text);
  return { text, number: startsWithNumber ? parseFloat(text.replaceAll(",", "")) : NaN };
}

function compare(a, b) {
  const numbers = !Number.isNaN(a.number - b.number);
  return numbers ? a.number - b.number : words.compare(a.text, b.text);
}

/** A table that is wider than the page shows each row as a block of named values. */
function stack(box, tooWide) {
  box.classList.toggle("stacked", tooWide);
  const [heading, ...rows] = box.firstElementChild.rows;
  if (!tooWide || rows[0].cells[0].dataset.name !== undefined) return;
  const names = texts(heading);
  for (const row of rows) [...row.cells].forEach((cell, at) => (cell.dataset.name = names[at]));
}

function fit(box) {
  stack(box, false);
  stack(box, box.firstElementChild.offsetWidth > box.clientWidth + 1);
}

/** Paper cannot be measured before it is printed on, so each column's longest word is counted. */
function fitPaper(box) {
  const longest = [];
  for (const cell of all("th, td:not(.long)", box)) {
    const lengths = cell.textContent.split(/[\s-]/).map((word) => word.length);
    longest[cell.cellIndex] = Math.max(longest[cell.cellIndex] ?? 0, ...lengths);
  }
  stack(box, longest.reduce((sum, letters) => sum + letters + 1, 0) > LETTERS_ON_PAPER);
}

const widths = new WeakMap();
const fitter = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (contentRect.width && widths.get(target) !== contentRect.width) {
      widths.set(target, contentRect.width);
      requestAnimationFrame(() => fit(target));
    }
  }
});

for (const frame of all(".table")) {
  const [box, table] = [frame.querySelector(".scroll"), frame.querySelector("table")];
  const headings = [...table.tHead.rows[0].cells];
  const filter = make("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  const status = make("span", { className: "status", role: "status" });
  const more = make("button", { type: "button", className: "more" });
  let rows = [...table.tBodies[0].rows];
  let matching = rows;
  let whole = "whole" in frame.dataset || rows.length <= FIRST_ROWS + 5;

  function show() {
    const wanted = squeezed(filter.value);
    const matches = (row) => texts(row).some((text) => squeezed(text).includes(wanted));
    matching = wanted ? rows.filter(matches) : rows;
    const shown = new Set(whole ? matching : matching.slice(0, FIRST_ROWS));
    for (const row of rows) row.classList.toggle("out", !shown.has(row));
    const some = `${matching.length} of ${rows.length} rows match.`;
    status.textContent = !wanted ? "" : matching.length ? some : `No row matches “${filter.value.trim()}”.`;
    more.textContent = `Show all ${matching.length.toLocaleString("en")} rows`;
    more.hidden = shown.size === matching.length;
    if (widths.has(box)) fit(box);
  }

  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => (other.ariaSort = null));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => ({ row, ...sortKey(row.cells[column].textContent) }));
      rows = keyed.sort((a, b) => !a.text - !b.text || sign * compare(a, b)).map((own) => own.row);
      table.tBodies[0].replaceChildren(...rows);
      show();
    });
  });
  filter.addEventListener("input", show);
  more.addEventListener("click", () => ((whole = true), show()));
  const tools = takeAway(`${frame.dataset.name}.tsv`, () => [table.tHead.rows[0], ...matching].map(texts));
  if (rows.length >= FILTER_FROM_ROWS) tools.prepend(filter);
  tools.append(status);
  box.before(tools);
  box.after(more);
  show();
  fitter.observe(box);
}

// Finding one's way

const menu = document.querySelector("nav select");

function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  all(".scroll").filter((box) => box.checkVisibility?.() ?? true).forEach(fit);
  target.scrollIntoView();
}

function follow() {
  const current = (parts) => parts.findLast((own) => own.getBoundingClientRect().top < Math.min(innerHeight / 3, 300));
  const section = current(all("main > section"))?.id ?? "glance";
  for (const link of all("nav a")) link.ariaCurrent = link.hash === `#${section}` ? "true" : null;
  if (menu) menu.value = (section === "comparisons" && current(all(".comparison"))?.id) || "";
}

for (const fold of all(".comparison")) {
  fold.firstElementChild.addEventListener("click", () => {
    history.replaceState(null, "", `#${fold.open ? "comparisons" : fold.id}`);
  });
}
// A link to where the address already points fires no event of its own.
addEventListener("click", (event) => event.target.hash === location.hash && reveal());
menu?.addEventListener("change", () => ((location.hash = menu.value), reveal()));
addEventListener("hashchange", reveal);
addEventListener("scroll", follow, { passive: true });
reveal();
follow();

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...openedForPrint, ...all("details:not([open])")];
  openedForPrint.forEach((fold) => (fold.open = true));
  all(".scroll").forEach(fitPaper);
});
addEventListener("afterprint", () => {
  openedForPrint.splice(0).forEach((fold) => (fold.open = false));
  all(".scroll").forEach(fit);
});
