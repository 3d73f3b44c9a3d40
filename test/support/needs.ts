/** For `skipIf`. Outside CI a missing part skips its tests; in CI it is an error. */
export function lacks(part: string, present: unknown): boolean {
  if (!present && process.env.CI) throw new Error(`CI needs ${part}.`);
  return !present;
}
