// Sorts a table by the column clicked, and marks the row chosen. Cells with no number sort last.
function workTable({ target }) {
  const table = target.closest("table.mv-tags");
  if (!table) return;
  const rows = [...table.tBodies[0].rows];
  const head = target.closest("thead th");
  if (!head) return rows.forEach((row) => (row.ariaSelected = row.contains(target)));
  const column = head.cellIndex;
  const ascending = head.ariaSort ? head.ariaSort === "descending" : column === 0;
  const sign = ascending ? 1 : -1;
  const key = (row) => sign * (row.cells[column].dataset.key ?? sign * Number.MAX_VALUE);
  const byName = (a, b) => sign * a.cells[0].textContent.localeCompare(b.cells[0].textContent);
  table.tBodies[0].append(...rows.sort(column ? (a, b) => key(a) - key(b) : byName));
  for (const cell of head.parentNode.cells) cell.ariaSort = cell !== head ? null : ascending ? "ascending" : "descending";
}

