/** What a student learns from the bundled tasks: npx tsx bench/trainer/learning.ts [--forks N] [--shuffled] */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ANSWER_LEAD, hashOf, otherSide, sideInOrder } from "@tasteloop/core";
import { DEFAULT_LOCAL_MODEL, distil, localModel, studentIdOf } from "@tasteloop/trainer";
import { TrainSettings } from "@tasteloop/trainer/settings";
import { studentTurns } from "../../packages/trainer/src/prompts.ts";
import { type BundledFork, bundledForks } from "./bundled-forks.ts";

const { values } = parseArgs({
  options: {
    forks: { type: "string", default: "Infinity" },
    shuffled: { type: "boolean" },
    /** A family to train without, and to test on. */
    without: { type: "string" },
    settings: { type: "string", default: "{}" },
    model: { type: "string", default: DEFAULT_LOCAL_MODEL },
    folder: { type: "string", default: ".tasteloop/learning" },
  },
});
const { model, folder, without } = values;
const settings = TrainSettings.parse(JSON.parse(values.settings));
const rank = ({ id }: BundledFork): string => hashOf(id, settings.seed ?? 0);
const forks = (await bundledForks()).sort((a, b) => rank(a).localeCompare(rank(b)));
const heldOut = forks.filter(({ split, family }) => (without ? family === without : split !== "train"));
const lessons = forks
  .filter(({ split, family }) => split === "train" && family !== without)
  .slice(0, Number(values.forks))
  .map((fork, index) => (values.shuffled && index % 2 ? { ...fork, label: otherSide(fork.label) } : fork));

/** Percent right in both orders, and by the two orders' summed log-odds, which position bias cannot touch. */
async function accuracy(adapter?: string): Promise<{ bothOrders: number; summed: number }> {
  const { score } = localModel({ model, adapter });
  const margin = async (fork: BundledFork, reversed: boolean): Promise<number> => {
    const messages = studentTurns(fork, reversed).map(({ role, content }) => ({ role, text: content }));
    const [a, b] = (await score({ messages, lead: ANSWER_LEAD, choices: [" A", " B"] })).choices;
    return ((a?.logProb ?? 0) - (b?.logProb ?? 0)) * (sideInOrder(fork.label, reversed) === 0 ? 1 : -1);
  };
  const margins = await Promise.all(heldOut.map((fork) => Promise.all([margin(fork, false), margin(fork, true)])));
  const percent = (right: (pair: [number, number]) => boolean): number =>
    Math.round((1000 * margins.filter(right).length) / margins.length) / 10;
  return { bothOrders: percent(([a, b]) => a > 0 && b > 0), summed: percent(([a, b]) => a + b > 0) };
}

const output = join(folder, studentIdOf({ model, lessons, settings }));
const start = performance.now();
const { kept } = await distil({ model, lessons, settings, output, cache: join(folder, "teacher") });
const seconds = Math.round((performance.now() - start) / 1000);
const counts = { trained: kept.length, heldOut: heldOut.length, seconds };
console.log(JSON.stringify({ ...counts, student: await accuracy(output), base: await accuracy() }));
