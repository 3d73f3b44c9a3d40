import { UserError } from "@tasteloop/core";

/** Times are ISO strings in UTC, and days are their first ten characters, so both compare as text. `to` is left out. */
export interface Period {
  from: string;
  to: string;
}

export function isDay(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.slice(0, 10) === text;
}

export function parseDay(text: string): string {
  if (isDay(text)) return text;
  throw new UserError(`"${text}" is not a day. Write it as YYYY-MM-DD.`);
}

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);
}

/** A month after 31 January is the last day of February. */
export function addMonths(day: string, months: number): string {
  const [year = 0, month = 1, date = 1] = day.split("-").map(Number);
  const time = Math.min(Date.UTC(year, month - 1 + months, date), Date.UTC(year, month + months, 0));
  return new Date(time).toISOString().slice(0, 10);
}

export function monthAfter(cutoff: string, skipped = 0): Period {
  return { from: addMonths(cutoff, skipped), to: addMonths(cutoff, skipped + 1) };
}

export function within<T extends { at: string }>(items: readonly T[], { from, to }: Period): T[] {
  return items.filter(({ at }) => at >= from && at < to);
}
