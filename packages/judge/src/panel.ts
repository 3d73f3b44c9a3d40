import type { Model } from "@tasteloop/models";

export interface Seat {
  index: number;
  judge: Model;
  /** Whether this seat sees the options in reverse. */
  reversed: boolean;
}

/** Seats alternate between the two orders, so no shared taste for one position is unanimous. A lone judge sits twice. */
export function seatsOf(judges: readonly Model[]): Seat[] {
  const sitting = judges.length === 1 ? [...judges, ...judges] : judges;
  return sitting.map((judge, index) => ({ index, judge, reversed: index % 2 === 1 }));
}

/** The last seat that writes text names the horizon: it has just read the record. A small model cannot tell. */
export function horizonSeatOf(seats: readonly Seat[]): Seat | undefined {
  return seats.findLast(({ judge }) => !judge.score);
}
