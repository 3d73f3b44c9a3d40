import fc from "fast-check";
import { expect, it } from "vitest";
import { clip, fingerprintOf, fitPrefix, renderQuestion, renderSteps, splitOf } from "../src/index.ts";

it("renders steps under their own numbers", () => {
  const steps = [
    { text: "Earlier.", actions: [] },
    { text: "Look.", actions: [{ kind: "command", command: "ls", exitCode: 2, output: "a\nb\n" }] },
    { text: "", actions: [{ kind: "edit", paths: ["a", "b"], change: "diff", output: "" }], user: "Thanks." },
    { text: "Later.", actions: [] },
  ];
  expect(renderSteps(steps, 1, 3)).toBe(
    "[1] AGENT: Look.\n[1] $ ls   (exit=2)\n    a\n    b\n[2] EDIT: a, b\n    USER: Thanks.",
  );
});

it("never clips through an emoji, and accounts for every character", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "😀"), minLength: 30, maxLength: 60 });
  fc.assert(
    fc.property(texts, fc.integer({ min: 0, max: 29 }), (text, limit) => {
      const [head, left, tail] = clip(text, limit).split(/\n\.\.\. \[(\d+) characters left out\] \.\.\.\n/);
      expect(head.isWellFormed() && tail.isWellFormed()).toBe(true);
      expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
      expect(head.length + Number(left) + tail.length).toBe(text.length);
    }),
    { seed: 1 },
  );
});

it("keeps the first 25 lines and the longest tail that fits", async () => {
  const lines = Array.from({ length: 100 }, (_, index) => `line ${index}`);
  const within = (most: number) => fitPrefix(lines.join("\n"), (text) => text.split("\n").length <= most);
  expect(await within(100)).toBe(lines.join("\n"));
  expect((await within(36))?.split("\n")).toEqual([
    ...lines.slice(0, 25),
    "... [65 lines left out] ...",
    ...lines.slice(90),
  ]);
  expect((await within(3))?.split("\n")).toEqual(["line 0", "line 1", "... [98 lines left out] ..."]);
  expect(await within(0)).toBeNull();
});

it("shortens any prefix to what fits, from whole lines at its two ends, and counts the rest", async () => {
  const prefixes = fc.array(fc.stringMatching(/^[a-z ]{0,30}$/), { minLength: 1, maxLength: 80, size: "max" });
  await fc.assert(
    fc.asyncProperty(prefixes, fc.integer({ min: 30, max: 900 }), async (lines, room) => {
      const fitted = await fitPrefix(lines.join("\n"), (text) => text.length <= room);
      expect(fitted.length).toBeLessThanOrEqual(room);
      if (lines.join("\n").length <= room) return void expect(fitted).toBe(lines.join("\n"));
      const kept = fitted.split("\n");
      const marker = kept.findIndex((line) => line.startsWith("..."));
      const leftOut = Number(/\d+/.exec(kept[marker]));
      expect(kept.toSpliced(marker, 1)).toEqual(lines.toSpliced(marker, leftOut));
    }),
    { seed: 1 },
  );
});

it("recomputes the letters in the reverse order", () => {
  const { user } = renderQuestion({ query: "q", prefix: "p", options: ["first", "second"] }, true);
  expect(user).toContain("Option A:\nsecond\n\nOption B:\nfirst");
});

it("splits tasks in the same shares for ever", () => {
  const counts = { train: 0, dev: 0, test: 0 };
  for (let index = 0; index < 2000; index++) counts[splitOf(fingerprintOf(`task ${index}`))]++;
  expect(counts).toMatchInlineSnapshot(`
    {
      "dev": 288,
      "test": 506,
      "train": 1206,
    }
  `);
});
