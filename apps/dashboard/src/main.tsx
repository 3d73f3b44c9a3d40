import { QueryClientProvider } from "@tanstack/react-query";
import { createRootRoute, createRoute, createRouter, Link, Outlet, RouterProvider } from "@tanstack/react-router";
import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api.ts";
import { parseListSearch } from "./forks/fork-list.tsx";
import { ForkPage } from "./forks/fork-page.tsx";
import { Overview } from "./overview/overview.tsx";
import "./style.css";

function Frame(): ReactNode {
  return (
    <>
      <header>
        <Link to="/">
          <img src="/icon.svg" alt="" width={20} height={20} /> Tasteloop
        </Link>
      </header>
      <main>
        <Outlet />
      </main>
    </>
  );
}

const root = createRootRoute({ component: Frame });
const getParentRoute = (): typeof root => root;
const router = createRouter({
  routeTree: root.addChildren([
    createRoute({ getParentRoute, path: "/", component: Overview, validateSearch: parseListSearch }),
    createRoute({ getParentRoute, path: "/forks/$id", component: ForkPage }),
  ]),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}

createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
    </QueryClientProvider>
  </StrictMode>,
);
