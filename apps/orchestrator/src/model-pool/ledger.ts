import { randomUUID } from "node:crypto";
import { type Meter, onAbort, type Pricing, type Usage } from "@tasteloop/models";
import type { BudgetSettings } from "@tasteloop/models/settings";
import type { Db } from "@tasteloop/store";
import {
  type Amount,
  addCharges,
  type Balance,
  type Charge,
  HOLD_SECONDS,
  reckon,
  TALLIES,
} from "@tasteloop/store/spend";
import { budgetError, fits, NOTHING, sumOf } from "./budget.ts";
import { coalesce } from "./coalesce.ts";

const RENEW_MS = (HOLD_SECONDS * 1000) / 4;
const RECHECK_MS = 250;

export interface Account extends Pick<Charge, "role" | "model" | "round"> {
  pricing: Pricing | null;
  budget: BudgetSettings;
}

interface Claim {
  most: Amount;
  account: Account;
  /** Without an error, the call may be sent. */
  end(error?: unknown): void;
}

function amountOf({ pricing }: Account, usage: Usage): Amount {
  return pricing ? { ...NOTHING, usd: pricing(usage) } : { ...NOTHING, unpricedTokens: usage.input + usage.output };
}

function merged(charges: readonly Charge[]): Charge[] {
  const byAccount = new Map<string, Charge>();
  for (const charge of charges) {
    const key = JSON.stringify([charge.role, charge.model, charge.round]);
    const sum = byAccount.get(key);
    if (sum) for (const name of TALLIES) sum[name] += charge[name];
    else byAccount.set(key, { ...charge });
  }
  return [...byAccount.values()];
}

/**
 * This process's part in the budget. The most that a call could cost is held in the database before it is sent, and
 * swapped for its real cost in one transaction afterwards, so the cap holds at every moment and after a kill.
 */
export class Ledger {
  private readonly holder = randomUUID();
  private readonly waiting = new Set<Claim>();
  private readonly inFlight = new Set<Claim>();
  private readonly charges: Charge[] = [];
  private readonly unanswered: Amount[] = [];
  private holds = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly sync = coalesce(() => this.write());

  constructor(private readonly db: Db) {}

  meter(account: Account): Meter {
    const { role, model, round } = account;
    return async (usage, signal) => {
      const most = amountOf(account, usage);
      const claim = most.usd + most.unpricedTokens > 0 ? await this.claim(most, account, signal) : undefined;
      return (outcome) => {
        if (claim) this.inFlight.delete(claim);
        if (outcome === "unanswered") this.unanswered.push(most);
        else if (outcome !== "unsent") {
          const { input, cachedInput, output, reasoning } = outcome;
          const tokens = { input, cachedInput, output, reasoning };
          this.charges.push({ role, model, round, calls: 1, ...tokens, ...amountOf(account, outcome) });
        }
        return this.sync();
      };
    };
  }

  private claim(most: Amount, account: Account, signal: AbortSignal | undefined): Promise<Claim> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const forget = onAbort(signal, () => claim.end(signal?.reason));
      const end = (error?: unknown): void => {
        if (!this.waiting.delete(claim)) return;
        forget();
        if (error === undefined) {
          this.inFlight.add(claim);
          resolve(claim);
        } else reject(error);
      };
      const claim = { most, account, end };
      this.waiting.add(claim);
      this.sync().catch(end);
    });
  }

  private async write(): Promise<void> {
    clearTimeout(this.timer);
    // Taken together, before any wait: a call is in `held` or in `charges`, never in neither.
    const [charges, unanswered] = [merged(this.charges.splice(0)), sumOf(this.unanswered.splice(0))];
    const [held, claims] = [[...this.inFlight].map(({ most }) => most), [...this.waiting]];
    const verdicts = new Map<Claim, Error | undefined>();
    const decide = (balance: Balance): Amount => {
      const gone = sumOf([balance.spent, balance.unanswered]);
      let mine = sumOf(held);
      for (const claim of claims) {
        const { most, account } = claim;
        // A claim that only calls in flight keep out waits for them: they will nearly all cost less than is held.
        if (!fits(most, gone, account.budget))
          verdicts.set(claim, budgetError(account.model, most, balance, account.budget));
        else if (fits(most, sumOf([gone, balance.inFlight, mine]), account.budget)) {
          verdicts.set(claim, undefined);
          mine = sumOf([mine, most]);
        }
      }
      return mine;
    };
    try {
      if (this.holds || claims.length > 0) {
        this.holds = true;
        await reckon(this.db, { holder: this.holder, charges, unanswered }, decide);
        this.holds = held.length + verdicts.size > 0;
      } else await addCharges(this.db, charges);
      for (const [claim, verdict] of verdicts) claim.end(verdict);
    } catch (error) {
      this.charges.push(...charges);
      this.unanswered.push(unanswered);
      for (const claim of claims) claim.end(error);
      throw error;
    } finally {
      this.schedule(verdicts);
    }
  }

  private schedule(verdicts: ReadonlyMap<Claim, Error | undefined>): void {
    // A claim that was cancelled while its hold was being written has left that hold behind.
    const stray = [...verdicts].some(([claim, verdict]) => !verdict && !this.inFlight.has(claim));
    if (!stray && this.waiting.size + this.inFlight.size === 0) return;
    // Whoever depends on this write hears of its failure through a claim or a settlement of their own.
    const renew = (): void => void this.sync().catch(() => {});
    this.timer = setTimeout(renew, stray ? 0 : this.waiting.size > 0 ? RECHECK_MS : RENEW_MS);
  }
}
