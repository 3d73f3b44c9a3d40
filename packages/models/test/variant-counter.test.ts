import fc from "fast-check";
import { expect, test } from "vitest";
import { countTokens, variantCounter } from "../src/index.ts";

test("counting a text step by step gives the tokenizer's own count", async () => {
  const pieces = fc.constantFrom("\n[", "[", "]", "\n", "\r\n", " ", "    ", "/", ")", "12", "word", "'s", "é", "😀");
  const counter = variantCounter();
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: pieces, minLength: 5, maxLength: 40 }), async (text) => {
      const tokens = await countTokens(text);
      expect(await counter.count(text)).toBe(tokens);
      expect([await counter.fits(text, tokens), await counter.fits(text, tokens - 1)]).toEqual([true, false]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
