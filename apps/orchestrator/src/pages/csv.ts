/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it. */
function cell(value: string | number | null): string {
  const text = String(value ?? "").replace(/^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

/** With a byte order mark, without which Excel misreads UTF-8. */
export function toCsv(rows: readonly (string | number | null)[][]): string {
  return `\uFEFF${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}
