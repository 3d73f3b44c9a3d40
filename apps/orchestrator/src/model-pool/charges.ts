import type { Pricing, Usage } from "@tasteloop/models";
import type { BudgetSettings } from "@tasteloop/models/settings";
import { type Amount, type Charge, TALLIES } from "@tasteloop/store/spend";

/** Whom a call is booked to, at what price and under which caps. */
export interface Account extends Pick<Charge, "role" | "model" | "round"> {
  pricing: Pricing | null;
  budget: BudgetSettings;
}

export function amountOf({ pricing }: Account, usage: Usage): Amount {
  return pricing ? { usd: pricing(usage), unpricedTokens: 0 } : { usd: 0, unpricedTokens: usage.input + usage.output };
}

export function chargeOf(account: Account, usage: Usage): Charge {
  const { role, model, round } = account;
  const { input, cachedInput, output, reasoning } = usage;
  return { role, model, round, calls: 1, input, cachedInput, output, reasoning, ...amountOf(account, usage) };
}

/** One charge for each role, model and round. */
export function merged(charges: readonly Charge[]): Charge[] {
  const byAccount = new Map<string, Charge>();
  for (const charge of charges) {
    const key = JSON.stringify([charge.role, charge.model, charge.round]);
    const sum = byAccount.get(key);
    if (sum) for (const name of TALLIES) sum[name] += charge[name];
    else byAccount.set(key, { ...charge });
  }
  return [...byAccount.values()];
}
