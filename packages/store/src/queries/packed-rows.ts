import { getTableColumns, is, SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";

/**
 * Rows of short values as one parameter, for `insert(table).select(...)`.
 * Drizzle takes longer to build a parameter for each value than the database takes to insert it.
 */
export function packedRows<Table extends PgTable>(table: Table, rows: readonly Table["$inferInsert"][]): SQL {
  const columns = Object.entries(getTableColumns(table));
  const given = columns.filter(([, column]) => !is(column.default, SQL));
  const packed = rows.map((row: Record<string, unknown>) => {
    const cells: Record<string, unknown> = {};
    for (const [key, column] of given) {
      const value = row[key] ?? column.default;
      const cell = value == null ? null : column.mapToDriverValue(value);
      cells[column.name] = typeof cell === "string" ? cell.toWellFormed() : cell;
    }
    return cells;
  });
  const selected = columns.map(([, column]) =>
    is(column.default, SQL) ? column.default : sql.identifier(column.name),
  );
  return sql`select ${sql.join(selected, sql`, `)}
    from json_populate_recordset(null::${table}, ${JSON.stringify(packed)}::text::json)`;
}
