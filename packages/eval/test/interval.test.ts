import { expect, test } from "vitest";
import { criticalT, type Estimate, estimateDifference, estimateRate, meanOfEstimates } from "../src/interval.ts";

const TRIALS = 2000;

function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** Tasks of 1 to 9 questions. Each is easy or hard, so its questions rise and fall together. */
function sample(random: () => number, tasks: number, draw: (ease: number) => number) {
  return Array.from({ length: tasks }, (_, task) => {
    const ease = random() < 0.5 ? -0.3 : 0.3;
    return Array.from({ length: 1 + Math.floor(random() * 9) }, () => ({ task: `${task}`, value: draw(ease) }));
  }).flat();
}

function coverage(truth: number, estimate: () => Estimate) {
  return (
    Array.from({ length: TRIALS }, estimate).filter(({ low, high }) => low <= truth && truth <= high).length / TRIALS
  );
}

test.each([8, 30, 100])("intervals cover about 95 in 100 with %i tasks", (tasks) => {
  const random = seeded(tasks);
  const rate = (mean: number) => estimateRate(sample(random, tasks, (ease) => Number(random() < mean + ease)));
  const gain = (ease: number) => Number(random() < 0.55 + ease / 2) - Number(random() < 0.45 - ease / 2);
  const covered = [
    coverage(0.4, () => rate(0.4)),
    coverage(0.5, () => meanOfEstimates([rate(0.35), rate(0.65)])),
    coverage(0.1, () => estimateDifference(sample(random, tasks, gain))),
  ];
  for (const share of covered) {
    expect(share).toBeGreaterThan(0.93);
    expect(share).toBeLessThan(tasks < 30 ? 0.99 : 0.97);
  }
});

test("treating questions as independent would not cover", () => {
  const random = seeded(1);
  const apart = () =>
    sample(random, 30, (ease) => Number(random() < 0.4 + ease)).map(({ value }, index) => ({
      task: `${index}`,
      value,
    }));
  expect(coverage(0.4, () => estimateRate(apart()))).toBeLessThan(0.85);
});

const alike = (tasks: number, value: number) =>
  Array.from({ length: tasks * 20 }, (_, index) => ({ task: `${index % tasks}`, value }));

test("equal results, few tasks or none never give a narrow interval", () => {
  expect(estimateRate([])).toEqual({ value: 0, low: 0, high: 1 });
  expect(estimateRate(alike(1, 1))).toEqual({ value: 1, low: 0, high: 1 });
  expect(estimateRate(alike(5, 0)).high).toBeGreaterThan(0.5);
  expect(estimateRate(alike(5, 1)).low).toBeLessThan(0.5);
  expect(estimateDifference(alike(1, 1))).toEqual({ value: 1, low: -1, high: 1 });
  expect(estimateDifference(alike(5, 0)).high).toBeGreaterThan(0.4);
});

test("as in a sign test, six winning tasks are significant and five are not", () => {
  expect(estimateDifference(alike(5, 1)).low).toBeLessThan(0);
  expect(estimateDifference(alike(6, 1)).low).toBeGreaterThan(0);
});

test("critical values match the t table", () => {
  expect([5, 10, 30, 1000].map((freedom) => criticalT(freedom).toFixed(2))).toEqual(["2.57", "2.23", "2.04", "1.96"]);
});
