import { fitPrefix, hashOf, type Side, sideInOrder } from "@tasteloop/core";
import type { Turn } from "./local-model.ts";
import { type Lesson, studentTurns, teacherTurns } from "./prompts.ts";
import type { Recipe } from "./settings.ts";

/** A question in one order, as the job file holds it. */
export interface View {
  /** Names the teacher's work in the cache. It changes with all that the work depends on. */
  key: string;
  student: Turn[];
  teacher: Turn[];
  label: Side;
  reasoning: number[];
}

/** Room for the answer line, and for a template's opening of a thinking block. */
const CLOSING_TOKENS = 16;
const ORDERS = [false, true];
/** No tokenizer packs this many characters into its average token, so longer text need not be counted. */
const MOST_CHARACTERS_A_TOKEN = 32;

/** Shortens the prefix, and only the prefix, until both views fit with their traces. Null when none would do. */
export async function fitLesson(
  lesson: Lesson,
  recipe: Recipe,
  count: (prompts: Turn[][]) => Promise<number[]>,
): Promise<Lesson | null> {
  const room = recipe.maxTokens - recipe.traceTokens - CLOSING_TOKENS;
  const withPrefix = (prefix: string): Lesson => ({ label: lesson.label, question: { ...lesson.question, prefix } });
  const prefix = await fitPrefix(lesson.question.prefix, async (candidate) => {
    if (candidate.length > room * MOST_CHARACTERS_A_TOKEN) return false;
    const prompts = ORDERS.map((reversed) => teacherTurns(withPrefix(candidate), reversed, recipe.note));
    return Math.max(...(await count(prompts))) <= room;
  });
  return prefix === null ? null : withPrefix(prefix);
}

export function viewsOf(lesson: Lesson, recipe: Recipe, modelKey: string): View[] {
  const { note, traceTokens, temperature, thinking, positions, seed } = recipe;
  return ORDERS.map((reversed) => {
    const teacher = teacherTurns(lesson, reversed, note);
    return {
      key: hashOf(modelKey, teacher, traceTokens, temperature, thinking, positions, seed),
      student: studentTurns(lesson, reversed),
      teacher,
      label: sideInOrder(lesson.label, reversed),
      reasoning: [],
    };
  });
}
