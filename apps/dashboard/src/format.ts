export const LETTERS = ["A", "B"] as const;
export const NONE = "–";

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** A difference of two shares. */
export function points(share: number): string {
  return Math.round(share * 100).toLocaleString("en", { signDisplay: "exceptZero" });
}

export function dollars(usd: number): string {
  const digits = usd > 0 && usd < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return usd.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

export function moment(time: string | number): string {
  return new Date(time).toLocaleString("en", {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function words(name: string): string {
  return name.replaceAll("_", " ");
}

/** Ids are hashes, and eight digits tell them apart. */
export function short(name: string): string {
  return /^[0-9a-f]{12,}$/.test(name) ? name.slice(0, 8) : name;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
