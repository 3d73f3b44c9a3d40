import { hostedModel } from "@tasteloop/models";
import { expect, it, onTestFinished } from "vitest";
import { type Handler, startEndpoint } from "../../../test/support/endpoint.ts";
import { forecastAll } from "../src/forecaster.ts";
import { readArchive } from "../src/index.ts";
import { mergeTargets } from "../src/targets.ts";

async function askerFor(handler: Handler) {
  const endpoint = await startEndpoint(handler);
  onTestFinished(() => endpoint.close());
  const model = hostedModel("m", { provider: "openai", model: "m", baseUrl: endpoint.url });
  return { model, remember: (_key, work) => work(), report: () => {}, signal: new AbortController().signal };
}

it("merges targets by spelling, by link and by the model's word, and drops those that tell the author", async () => {
  const asker = await askerFor(({ prompt }) => {
    const numbers = [...prompt.matchAll(/^(\d+)\. (?:LOTR|Lord of the Rings)$/gm)].map(([, number]) => Number(number));
    return JSON.stringify({ same: [numbers] });
  });
  const mentions = [
    { name: "The Café Book" },
    { name: "cafe book" },
    { name: "A talk", url: "https://example.org/talk?ref=alice" },
    { name: "Her keynote", url: "https://example.org/talk" },
    { name: "LOTR" },
    { name: "Lord of the Rings" },
    { name: "C++" },
    { name: "C#" },
    { name: "@alice" },
    { name: "https://x.com/bob/status/1626922779105759235" },
  ].map((mention) => ({ ...mention, stance: "endorsing", author: "bob", at: "2024-01-01", text: "" }));
  const targets = await mergeTargets(asker, mentions, "alice");
  expect(targets.map((target) => target.mentions.map(({ name }) => name))).toEqual([
    ["The Café Book", "cafe book"],
    ["A talk", "Her keynote"],
    ["LOTR", "Lord of the Rings"],
    ["C++"],
    ["C#"],
  ]);
});

it("has the agent mend an invalid forecast, and scores nothing when it never does", async () => {
  const forecastWith = async (mended: number) => {
    const asker = await askerFor(({ prompt, messages }) => {
      if (messages.some(({ role }) => role === "tool")) return "Done.";
      const endorsing = prompt.includes("no valid line for t1") ? mended : 7;
      const line = JSON.stringify({ id: "t1", endorsing, disendorsing: 0.25, neutral: 0.25 });
      return { toolCalls: [{ name: "bash", args: { command: `echo '${line}' > forecast.jsonl` } }] };
    });
    const library = { key: "", cutoff: "2024-01-01", files: {}, commands: {} };
    return forecastAll({ ...asker, library, guidance: "", settings: { batch: 5, maxSteps: 5 } }, [{ name: "Dune" }]);
  };
  expect((await forecastWith(0.5)).forecasts).toMatchObject([{ name: "Dune", probabilities: { endorsing: 0.5 } }]);
  await expect(forecastWith(7)).rejects.toThrow("wrote no valid forecast in 3 tries");
});

it("reads Community Archive's combined JSON, without its likes", async () => {
  const tweet = { id_str: "1", created_at: "Sat Feb 18 12:33:11 +0000 2023", full_text: "Read Dune." };
  const value = {
    account: [{ account: { username: "Alice" } }],
    tweets: [{ tweet }],
    like: [{ like: { tweetId: "2", fullText: "Undated." } }],
  };
  const { people, problems } = await readArchive(import.meta.filename, async function* () {
    yield { place: "", value };
  });
  expect(problems).toEqual([]);
  expect(people).toMatchObject([{ handle: "alice", posts: [{ text: "Read Dune." }] }]);
});
