import { useNavigate, useParams, useSearch as useRouterSearch } from "@tanstack/react-router";

export type Search = Record<string, string | undefined>;

/** A view's choices live in its address, so that it can be shared. */
export function useSearch(): [Search, (change: Search, options?: { replace: boolean }) => void] {
  const search: Search = useRouterSearch({ strict: false });
  const navigate = useNavigate();
  return [
    search,
    (change, options) =>
      void navigate({ to: ".", search: (now: Search) => ({ ...now, ...change }), resetScroll: false, ...options }),
  ];
}

export function useId(): string {
  return useParams({ strict: false }).id;
}

export function oneOf<Choice extends string>(
  choices: readonly Choice[],
  given: string | undefined,
): Choice | undefined {
  return choices.find((choice) => choice === given);
}

export function wholeNumber(given: string | undefined): number {
  return /^\d{1,7}$/.test(given ?? "") ? Number(given) : 0;
}
