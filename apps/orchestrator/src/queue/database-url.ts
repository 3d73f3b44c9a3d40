/** The PostgreSQL that this process's store is on. With none it is on the embedded database, which no other host reaches. */
export function databaseUrl(): string | undefined {
  return process.env.TASTELOOP_DATABASE_URL || undefined;
}
