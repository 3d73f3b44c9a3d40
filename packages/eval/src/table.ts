import { markdownText } from "@tasteloop/core";

export type Format = "text" | "markdown";

/** The first column holds names, and the others figures. */
export interface Table {
  title: string;
  header: string[];
  rows: string[][];
  notes?: string[];
}

function asMarkdown({ title, header, rows, notes = [] }: Table): string {
  const line = (cells: string[]): string => `| ${cells.map(markdownText).join(" | ")} |`;
  const grid = [line(header), `|---|${"---:|".repeat(header.length - 1)}`, ...rows.map(line)];
  const parts = [`## ${markdownText(title)}`, rows.length > 0 ? grid.join("\n") : "", ...notes.map(markdownText)];
  return parts.filter(Boolean).join("\n\n");
}

function asText({ title, header, rows, notes = [] }: Table): string {
  const grid = rows.length > 0 ? [header, ...rows] : [];
  const widths = header.map((_, column) => Math.max(...grid.map((cells) => cells[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string => cell[column === 0 ? "padEnd" : "padStart"](widths[column] ?? 0);
  const lines = [...grid.map((cells) => cells.map(pad).join("  ").trimEnd()), ...notes];
  return [title, ...lines.map((line) => `  ${line}`)].join("\n");
}

/** Leaves out tables that have nothing to say. */
export function renderTables(tables: readonly Table[], format: Format): string {
  return tables
    .filter(({ rows, notes }) => rows.length > 0 || notes?.length)
    .map(format === "markdown" ? asMarkdown : asText)
    .join("\n\n");
}
