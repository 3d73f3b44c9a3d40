/** Compares local models: npx tsx bench/trainer/models.ts MODEL... */
import { ANSWER_LEAD, LETTERS, renderOptions, sideInOrder } from "@tasteloop/core";
import type { Message } from "@tasteloop/models";
import { localModel, stopIdleModels } from "@tasteloop/trainer";
import type { Turn } from "../../packages/trainer/src/local-model.ts";
import { type Lesson, teacherTurns } from "../../packages/trainer/src/prompts.ts";

/** A task, the command that does it, and one that does not. Model-written and model-labelled. */
const CASES = [
  ["Count the lines of log.txt.", "wc -l log.txt", "wc -c log.txt"],
  ["Sort the numbers in n.txt by value.", "sort -n n.txt", "sort -f n.txt"],
  ["Print the last 3 lines of a.txt.", "tail -n 3 a.txt", "head -n 3 a.txt"],
  ["Print the lines of app.log that lack DEBUG.", "grep -v DEBUG app.log", "grep -n DEBUG app.log"],
  ["Copy a.cfg to b.cfg and keep both.", "cp a.cfg b.cfg", "mv a.cfg b.cfg"],
  ["Add the line done to the end of notes.txt.", "echo done >> notes.txt", "echo done > notes.txt"],
  ["Print the second column of the CSV file t.csv.", "cut -d, -f2 t.csv", "cut -d, -f1 t.csv"],
  ["Make run.sh executable.", "chmod +x run.sh", "chmod -x run.sh"],
  ["Unpack data.tar.", "tar -xf data.tar", "tar -cf data.tar"],
  ["Find the folders below src.", "find src -type d", "find src -type f"],
  ["Print the distinct lines of the unsorted file u.txt.", "sort -u u.txt", "uniq -d u.txt"],
  ["Replace every cat with dog in p.txt.", "sed -i 's/cat/dog/g' p.txt", "sed -i 's/dog/cat/g' p.txt"],
] as const;

const messagesOf = (turns: Turn[]): Message[] => turns.map(({ role, content }) => ({ role, text: content }));
const user = (text: string): Message[] => [{ role: "user", text }];

// Half of the labels name the wrong command, so that a model must follow the note and not its own opinion.
const lessons = CASES.map(
  ([query, good, bad], index): Lesson => ({
    question: { query, prefix: "", options: [good, bad] },
    label: index % 2 ? 1 : 0,
  }),
);

function withOutcome({ question, label }: Lesson, reversed: boolean): Message[] {
  const outcomes = LETTERS.map(
    (letter, place) => `Option ${letter} ${place === sideInOrder(label, reversed) ? "passed" : "failed"} the tests.`,
  );
  const options = renderOptions(question.options, reversed);
  return user(`${question.query}\n\n${options}\n\n${outcomes.join("\n")}\n\nWhich option passed, A or B?`);
}

async function measure(name: string): Promise<Record<string, string | number>> {
  const model = localModel({ model: name });
  const count = async (checks: Promise<boolean>[]): Promise<string> =>
    `${(await Promise.all(checks)).filter(Boolean).length}/${checks.length}`;
  const pick = async (messages: Message[], lead: string, choices: string[]): Promise<number> => {
    const [first, second] = (await model.score({ messages, lead, choices })).choices;
    return Number((second?.logProb ?? 0) > (first?.logProb ?? 0));
  };
  const follows = (render: (lesson: Lesson, reversed: boolean) => Message[]): Promise<string> =>
    count(
      lessons.map(async (lesson) => {
        const asked = [false, true].map((reversed) => pick(render(lesson, reversed), ANSWER_LEAD, [" A", " B"]));
        const [stored, reversed] = await Promise.all(asked);
        return stored === lesson.label && reversed !== lesson.label;
      }),
    );
  const rate = async (work: () => Promise<number[]>): Promise<number> => {
    const start = performance.now();
    const tokens = (await work()).reduce((sum, each) => sum + each, 0);
    return Math.round((1000 * tokens) / (performance.now() - start));
  };
  const write = (topics: readonly string[]): Promise<number[]> =>
    Promise.all(
      topics.map(
        async (topic) =>
          (await model.chat({ messages: user(`Write a story on ${topic}.`), maxTokens: 32 })).usage.output,
      ),
    );
  const read = async (): Promise<number[]> => {
    const { usage } = await model.chat({ messages: user(CASES.flat().join("\n").repeat(3)), maxTokens: 1 });
    return [usage.input - usage.cachedInput];
  };
  return {
    model: name,
    outcome: await follows(withOutcome),
    "quoting note": await follows((lesson, reversed) => messagesOf(teacherTurns(lesson, reversed, "text"))),
    "letter note": await follows((lesson, reversed) => messagesOf(teacherTurns(lesson, reversed, "letter"))),
    command: await count(
      CASES.map(
        async ([task, ...commands]) => (await pick(user(`${task} Give one command.`), "```bash\n", commands)) === 0,
      ),
    ),
    "read tok/s": await rate(read),
    "write tok/s": await rate(() => write(["rain"])),
    "write tok/s, 8 at once": await rate(() => write(["cats", "dogs", "owls", "bees", "ants", "cows", "eels", "elk"])),
  };
}

for (const name of process.argv.slice(2)) {
  console.log(JSON.stringify(await measure(name)));
  await stopIdleModels();
}
