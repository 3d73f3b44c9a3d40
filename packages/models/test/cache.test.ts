import { expect, it } from "vitest";
import type { Handler } from "../../../test/support/endpoint.ts";
import { pickOption, replyCache } from "../src/index.ts";
import { say, served } from "./served.ts";

async function cachedModel(handler: Handler) {
  const saved = new Map<string, unknown>();
  const { model, stats } = await served(handler);
  const cache = replyCache({
    get: async (key) => saved.get(key),
    put: async (key, result) => void saved.set(key, result),
  });
  return { model: cache(model), stats };
}

it("pays once for equal requests, and again for another sample", async () => {
  const { model } = await cachedModel(({ index }) => `reply ${index}`);
  const together = await Promise.all([model.chat(say("a")), model.chat(say("a"))]);
  const later = [await model.chat(say("a")), await model.chat(say("a", { sample: "2" }))];
  expect([...together, ...later].map(({ message, cached }) => [message.text, cached])).toEqual([
    ["reply 0", undefined],
    ["reply 0", true],
    ["reply 0", true],
    ["reply 1", undefined],
  ]);
});

it("keeps no reply that is cut off, empty or unreadable", async () => {
  const script = [{ text: "ANSWER: A", cutOff: true }, "", "ANSWER: Both", "ANSWER: B"];
  const { model, stats } = await cachedModel(({ index }) => script[index] ?? "asked too often");
  const places = [];
  for (let round = 0; round < 5; round++) places.push((await pickOption(model, { system: "s", user: "u" })).place);
  expect([places, stats.requests]).toEqual([[null, null, null, 1, 1], 4]);
});

it("goes on with a shared call when its first caller gives up", async () => {
  const first = new AbortController();
  const { model } = await cachedModel(({ index }) => (index ? "ok" : new Promise(() => first.abort())));
  const results = await Promise.allSettled([model.chat(say("a", { signal: first.signal })), model.chat(say("a"))]);
  expect(results).toMatchObject([{ status: "rejected" }, { value: { message: { text: "ok" } } }]);
});
