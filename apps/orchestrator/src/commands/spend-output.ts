import { plural } from "@tasteloop/core/numbers";
import type { Amount, Balance, RoleSpend } from "@tasteloop/store/spend";
import { describeAmount, inDollars, inTokens } from "../model-pool/amounts.ts";
import type { Output } from "./action.ts";

/** Nothing where nothing is held. */
export function heldLines(label: string, held: Amount, cause: string): string[] {
  return held.usd + held.unpricedTokens > 0 ? [`${label.padEnd(14)}${describeAmount(held)}, ${cause}`] : [];
}

export function roleLine({ role, model, calls, input, output, ...cost }: RoleSpend): string {
  const use =
    calls > 0
      ? `${role} on ${model}: ${plural(calls, "call")}, ${inTokens(input)} in, ${inTokens(output)} out`
      : `${role} calls`;
  return `Spend         ${use}, ${cost.unpricedTokens > 0 ? "price unknown" : inDollars(cost.usd)}`;
}

export function spendOutput(books: Balance & { budget: Amount; byRole: RoleSpend[] }): Output {
  const { budget, spent, inFlight, unanswered, byRole } = books;
  const lost = heldLines("Held", unanswered, "the most that calls which never returned can have cost");
  const lines = [
    `Budget        ${describeAmount(budget)}`,
    `Spent         ${describeAmount(spent)}`,
    ...heldLines("In flight", inFlight, "the most that calls under way can cost"),
    ...lost,
    ...byRole.map(roleLine),
  ];
  if (lost.length > 0) {
    lines.push(
      "To release what is held, see what your provider billed beyond Spent, and run `tasteloop spend settle USD`.",
    );
  }
  return { json: books, text: lines.join("\n") };
}

export function settledOutput(released: Amount, usd: number): Output {
  if (released.usd + released.unpricedTokens === 0) {
    const text = "Nothing is held, so nothing was booked. A killed command's calls count as in flight for 20 s.";
    return { json: { released, booked: 0 }, text };
  }
  return {
    json: { released, booked: usd },
    text: `Released ${describeAmount(released)}, and booked ${inDollars(usd)}.`,
  };
}
