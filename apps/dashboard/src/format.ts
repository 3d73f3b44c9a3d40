export function count(value: number): string {
  return value.toLocaleString("en");
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function words(name: string): string {
  return name.replaceAll("_", " ");
}
