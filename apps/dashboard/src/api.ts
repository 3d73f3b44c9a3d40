import { QueryClient } from "@tanstack/react-query";
import type { AppRouter } from "@tasteloop/orchestrator";
import { createTRPCClient, httpBatchLink } from "@trpc/client";
import type { inferRouterOutputs } from "@trpc/server";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";

export type Outputs = inferRouterOutputs<AppRouter>;

/** Pages poll, so they follow work done by any process or host on the same database. */
export const queryClient = new QueryClient({ defaultOptions: { queries: { refetchInterval: 2000, retry: false } } });

export const api = createTRPCOptionsProxy<AppRouter>({
  client: createTRPCClient<AppRouter>({ links: [httpBatchLink({ url: "/trpc" })] }),
  queryClient,
});
