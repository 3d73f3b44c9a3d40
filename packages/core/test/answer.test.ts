import { expect, test } from "vitest";
import { parseAnswer, parseStrictAnswer } from "../src/answer.ts";

test.each(["B", " b\n", "ANSWER: B", "answer: b", "Why not.\r\nANSWER: B\r\n", "ANSWER:\nB", "ANSWER: A\nANSWER: B"])(
  "both rules read %j as B",
  (reply) => expect([parseAnswer(reply), parseStrictAnswer(reply)]).toEqual([1, 1]),
);

test.each([
  "ANSWER: **B**",
  "**Answer:** B",
  "ANSWER: (B)",
  "answer: b.",
  "ANSWER: \u200bB",
  "ANSWER: B\u200b",
  "ＡＮＳＷＥＲ：Ｂ",
  "ANSWER: Option B",
  "ANSWER: $\\boxed{B}$",
  "<answer>B</answer>",
  "ANSWER: A... no, final answer: B",
  "ANSWER: B\n\nIt keeps the tests.",
  "ANSWER: B - it keeps the tests",
  "A looks good at first.\nB",
  "The answer is B.",
])("only the lenient rule reads %j as B", (reply) =>
  expect([parseAnswer(reply), parseStrictAnswer(reply)]).toEqual([1, null]),
);

test.each([
  "",
  " \n",
  "AB",
  "ANSWER: Both",
  "ANSWER: C",
  "ANSWER:",
  "ANSWER: A or B",
  "ANSWER: A/B",
  "ANSWER: A, B",
  "Answer: a rewrite is safer",
  "ANSWER: A\nANSWER: neither",
  "Option A is tempting",
])("%j is unreadable", (reply) => expect([parseAnswer(reply), parseStrictAnswer(reply)]).toEqual([null, null]));

test("A is place 0", () => expect([parseAnswer("ANSWER: A"), parseStrictAnswer("a")]).toEqual([0, 0]));

test.each([
  ['I must end with "ANSWER: A" or "ANSWER: B".', null],
  ["ANSWER: A or ANSWER: B", null],
  ["ANSWER: **B** (use the script)", 1],
  ["ANSWER: A (or B)", null],
])("tells an answer with an aside from a hedge or an echo of the prompt in %j", (reply, place) => {
  expect(parseAnswer(reply)).toBe(place);
});
