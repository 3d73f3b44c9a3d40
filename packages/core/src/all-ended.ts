/** `Promise.all`, except that all the work ends, and so is saved, before a failure is thrown. */
export async function allEnded<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
