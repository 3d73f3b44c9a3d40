import { randomInt } from "node:crypto";
import { type Question, type Side, sideInOrder } from "@tasteloop/core";
import { kappaOf } from "@tasteloop/judge";
import type { Db } from "@tasteloop/store";
import { loadForks, type StoredFork } from "@tasteloop/store/forks";
import { drawReview, findOpenReview, listFinishedReviews, type Review } from "@tasteloop/store/reviews";

/** What a reviewer is shown. Options are in the order drawn for this review, and so are outcomes and the label. */
export interface Sheet {
  /** Random, and no key to anything else. */
  ticket: string;
  question: Question;
  /** From the first choice on. */
  hindsight: { first: Side | "unsure"; branches: { continuation: string; outcome: string }[] } | null;
  /** From the second choice on. */
  verdict: (Pick<StoredFork, "id" | "status" | "label"> & { second: Side | "neither"; why: string }) | null;
}

/** Maps a choice on the page to the stored side, and back. */
export function flip<Other extends string>(choice: Side | Other, { reversed }: Review): Side | Other {
  return typeof choice === "string" ? choice : sideInOrder(choice, reversed);
}

export async function sheetOf(db: Db, review: Review): Promise<Sheet> {
  const { id, status, label, question, evidence } = (await loadForks(db, { ids: [review.forkId] }))[0] as StoredFork;
  const { ticket, first, second, reversed } = review;
  const inOrder = <T>([a, b]: [T, T]): [T, T] => (reversed ? [b, a] : [a, b]);
  const branches = evidence
    ? inOrder(evidence.branches).map(({ continuation, outcome }) => ({ continuation, outcome }))
    : [];
  const why = evidence?.why ?? "";
  return {
    ticket,
    question: { query: question.query, prefix: question.prefix, options: inOrder(question.options) },
    hindsight: first === null ? null : { first: flip(first, review), branches },
    verdict:
      second === null ? null : { id, status, label: sideInOrder(label, reversed), second: flip(second, review), why },
  };
}

/** The review that this person has open, or a new one. A coin picks its pile, and another the order of its options. */
export async function nextSheet(db: Db, reviewer: string): Promise<Sheet | null> {
  const piles = randomInt(2) ? (["accepted", "dropped"] as const) : (["dropped", "accepted"] as const);
  let review = await findOpenReview(db, reviewer);
  for (const pile of piles) review ??= await drawReview(db, { reviewer, pile, reversed: randomInt(2) === 1 });
  return review && sheetOf(db, review);
}

type Finished = Awaited<ReturnType<typeof listFinishedReviews>>;

export interface Tally {
  name: string;
  reviews: number;
  /** Choices of A or B, and those of them that match the label. */
  blind: { chosen: number; agreed: number };
  informed: { chosen: number; agreed: number };
}

function tally(name: string, reviews: Finished): Tally {
  const stage = (key: "first" | "second"): Tally["blind"] => ({
    chosen: reviews.filter((review) => typeof review[key] === "number").length,
    agreed: reviews.filter((review) => review[key] === review.label).length,
  });
  return { name, reviews: reviews.length, blind: stage("first"), informed: stage("second") };
}

export interface ReviewFigures {
  piles: Tally[];
  reviewers: Tally[];
  pairs: { names: string[]; forks: number; kappa: number | null }[];
}

/** Only finished reviews count, so the figures tell nothing of an open one. */
export async function reviewFigures(db: Db): Promise<ReviewFigures> {
  const all = await listFinishedReviews(db);
  const tallies = (key: "pile" | "reviewer"): Tally[] =>
    [...new Set(all.map((review) => review[key]))].sort().map((name) =>
      tally(
        name,
        all.filter((review) => review[key] === name),
      ),
    );
  const reviewers = tallies("reviewer");
  const choices = reviewers.map(({ name }) => {
    const decided = all.filter(({ reviewer, second }) => reviewer === name && second !== "neither");
    return { name, byFork: new Map(decided.map(({ forkId, second }) => [forkId, second])) };
  });
  const pairs = choices.flatMap((one, index) =>
    choices.slice(index + 1).map((other) => {
      const shared = [...one.byFork].filter(([forkId]) => other.byFork.has(forkId));
      const kappa = kappaOf(shared.map(([forkId, choice]) => [choice, other.byFork.get(forkId)] as const));
      return { names: [one.name, other.name], forks: shared.length, kappa };
    }),
  );
  return { piles: tallies("pile"), reviewers, pairs: pairs.filter(({ forks }) => forks > 0) };
}
