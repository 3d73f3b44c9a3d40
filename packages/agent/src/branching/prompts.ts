import type { Turn } from "../agent.ts";

/** The option as the agent's own decision. A turn with no command would end the attempt, so it runs one that does nothing. */
export function directionTurn(option: string): Turn {
  return {
    text: `I have decided on my next step, and will carry it out before I consider any other:\n\n${option}`,
    commands: ["true"],
  };
}
