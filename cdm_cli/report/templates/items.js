// Sorts the item table by what its cells show.
function cellValue(cell) {
  if (cell.classList.contains("text")) return cell.textContent;
  const value = parseFloat(cell.textContent.replace("−", "-").replaceAll(",", ""));
  return Number.isNaN(value) ? null : value;
}

for (const heading of $$("#item-table thead th")) {
  heading.onclick = () => {
    const direction = sortDirection(heading);
    const value = (row) => cellValue(row.cells[heading.cellIndex]);
    const rows = $$("#item-table tbody tr").sort((first, second) => compare(value(first), value(second), direction));
    $("#item-table tbody").append(...rows);
  };
}
