/** Says nothing of any fork, so that a control arm can be given the same words. */
export const ADVICE_HEADER =
  "Notes from earlier attempts at this task may follow. They prove nothing about your own work, so test it before you finish.";

export function adviceNote(note: { situation: string; avoid: string; take: string }): string {
  return `${note.situation}\nAvoid: ${note.avoid}\nTake: ${note.take}`;
}

export function situationAfter(lastStep: string | undefined): string {
  return lastStep ? `After a step like this one: ${lastStep}` : "At the start:";
}
