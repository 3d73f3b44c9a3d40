/** From the first `open` to the last `close` after it. */
export function between(text: string, open: string, close: string): string | undefined {
  const start = text.indexOf(open);
  const end = text.lastIndexOf(close);
  return start >= 0 && end >= start + open.length ? text.slice(start + open.length, end) : undefined;
}

/** What harnesses put before and after a task. Outer wrappings come first. */
const WRAPPINGS: [open: string, close: string][] = [
  ["- NEW TASK DESCRIPTION ---------------------\n", "\n--------------------- END OF NEW TASK"],
  ["\nTask Description:\n", "\nCurrent terminal state:"],
  ["<pr_description>\n", "</pr_description>"],
  ["<issue_description>\n", "</issue_description>"],
  ["Here's the issue text:\nISSUE:\n", "\nINSTRUCTIONS:\nNow, you're going to"],
  ["\nTASK DESCRIPTION:\n", "\nINSTRUCTIONS:\nNow, you're going to"],
  ["Please solve this issue: ", "\nYou can execute bash commands and edit files"],
  ["\n# Problem Statement\n", "\nIMPORTANT: You should ONLY interact"],
];

/** The task itself, so that it reads the same under any harness. Text in no known wrapping is kept whole. */
export function taskText(prompt: string): string {
  let text = prompt.replaceAll("\r\n", "\n");
  for (const [open, close] of WRAPPINGS) text = between(text, open, close)?.trim() || text;
  return text.replace(/^Consider the following PR description:\n/, "").trim();
}

/** tau-bench's task numbers start again in each domain, and only the title of the agent's policy names the domain. */
export function tauDomainOf(policy: string): string | undefined {
  return /^# (\w+) agent policy/i.exec(policy)?.[1]?.toLowerCase();
}
