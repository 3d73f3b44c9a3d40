import { type Item, type Post, resultOf, type ScoredRow } from "@tasteloop/forecast";
import type { Db } from "@tasteloop/store";
import { savePosts } from "@tasteloop/store/archives";
import { saveGuess, saveRun } from "@tasteloop/store/forecasts";

const WORDS = "the a river walk reading about dunes morning friends think really never café garden people time".split(
  " ",
);

/** Posts of 39 words over nine years. One in a thousand names Dune. */
export function postsOf(count: number): Post[] {
  return Array.from({ length: count }, (_, index) => {
    const words = Array.from(
      { length: 38 },
      (_, place) => WORDS[(index * 7 + place * place + (index >> place)) % WORDS.length],
    );
    const at = new Date(Date.UTC(2014, 0) + index * (3e11 / count)).toISOString();
    return { id: String(index), at, text: `${words.join(" ")} ${index % 1000 === 0 ? "Dune" : index}` };
  });
}

export function forecastsOf(count: number): ScoredRow[] {
  return Array.from({ length: count }, (_, index) => {
    const label = index % 5 > 0 ? "neutral" : index % 20 > 0 ? "endorsing" : "disendorsing";
    const endorsing = ((index * 0.618) % 0.5) + (label === "endorsing" ? 0.25 : 0);
    return { label, probabilities: { endorsing, disendorsing: 0.05, neutral: 0.95 - endorsing } };
  });
}

/** One large archive, and a test set that several models have forecast and several people have labelled. */
export async function seedForecasts(db: Db, scale: number): Promise<void> {
  await savePosts(db, "big", postsOf(25_000 * scale));
  const rows = forecastsOf(200);
  const items = rows.map(({ label }, index): Item => ({ key: `${index}`, name: `Book ${index}`, label, part: "test" }));
  const set = { id: "set", person: "big", people: ["big"], cutoff: "2023-01-01", items };
  const result = resultOf("archive", "", rows);
  for (let run = 0; run < 2 * scale; run++) {
    const model = `model-${run}`;
    const results = [false, true].map((calibrated) => ({ ...result, model, prompt: "forecast-1", calibrated }));
    const trials = [{ round: 0, version: "forecast-1", guidance: "", brier: 0.31, kept: true }];
    await saveRun(db, set, { id: model, modelKey: model, report: { model, results, trials } });
  }
  for (let person = 0; person < scale; person++) {
    for (const [item, { probabilities }] of rows.slice(0, 100).entries())
      await saveGuess(db, { setId: set.id, labeller: `reviewer ${person}`, item, probabilities });
  }
}
