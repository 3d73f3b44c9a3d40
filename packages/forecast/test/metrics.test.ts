import { execFileSync, spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { lacks } from "../../../test/support/needs.ts";
import { calibrate, fitCalibration } from "../src/calibration.ts";
import { byLabel, LABELS } from "../src/labels.ts";
import { scoreRows } from "../src/metrics.ts";

const PYTHON = process.env.TASTELOOP_TEST_PYTHON ?? "python3";
const noOracle = lacks(
  "TASTELOOP_TEST_PYTHON with scikit-learn",
  spawnSync(PYTHON, ["-c", "import sklearn"]).status === 0,
);
const ORACLE = `
import json, sys, numpy as np
from sklearn.metrics import accuracy_score, brier_score_loss, roc_auc_score
def score(y, p):
    brier = lambda q: brier_score_loss(y, q, labels=[0, 1, 2], scale_by_half=False)
    constant = np.tile(np.bincount(y, minlength=3) / len(y), (len(y), 1))
    auroc = roc_auc_score(y, p, multi_class="ovr", average="weighted", labels=[0, 1, 2])
    return [1 - brier(p) / brier(constant), accuracy_score(y, p.argmax(1)), auroc]
print(json.dumps([score(np.array(y), np.array(p)) for y, p in json.load(sys.stdin)]))`;

const rowOf = (label: number, p: number[]) => ({ label: LABELS[label], probabilities: byLabel((_, at) => p[at]) });

it.skipIf(noOracle)("agrees with scikit-learn to 1e-9, with ties and an absent class", () => {
  const cases = [3, 1000]
    .flatMap((max) =>
      [
        [0, 1, 2],
        [0, 2],
      ].flatMap((labels) => {
        const weight = fc.integer({ min: 1, max });
        const row = fc.tuple(fc.constantFrom(...labels), fc.tuple(weight, weight, weight));
        return fc.sample(fc.array(row, { minLength: 25, maxLength: 60 }), { seed: 1, numRuns: 5 });
      }),
    )
    .map(
      (rows) =>
        [rows.map(([label]) => label), rows.map(([, w]) => w.map((each) => each / (w[0] + w[1] + w[2])))] as const,
    );
  const expected = JSON.parse(
    String(execFileSync(PYTHON, ["-W", "ignore", "-c", ORACLE], { input: JSON.stringify(cases) })),
  );
  for (const [index, [labels, chances]] of cases.entries()) {
    const { brierSkill, accuracy, weightedAuroc } = scoreRows(labels.map((label, at) => rowOf(label, chances[at])));
    expect([brierSkill, accuracy, weightedAuroc]).toEqual(
      expected[index].map((value: number) => expect.closeTo(value, 9)),
    );
  }
});

it("gives no skill or AUROC for a single label", () => {
  expect(scoreRows([rowOf(2, [0.1, 0.1, 0.8])])).toMatchObject({ brierSkill: null, accuracy: 1, weightedAuroc: null });
});

it("calibrates an overconfident forecaster to its hit rate, with a binomial interval on accuracy", () => {
  const rows = Array.from({ length: 400 }, (_, index) => rowOf(index % 5 ? 2 : 0, [0.98, 0.01, 0.01]));
  expect(calibrate(fitCalibration(rows), rows[0].probabilities).endorsing).toBeCloseTo(0.2, 1);
  expect(scoreRows(rows).intervals.accuracy).toEqual([expect.closeTo(0.161, 2), expect.closeTo(0.24, 2)]);
});
