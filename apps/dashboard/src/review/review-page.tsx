import type { ReactNode } from "react";
import { Tabs } from "../parts/controls.tsx";
import { Page } from "../parts/layout.tsx";
import { oneOf, useSearch } from "../parts/use-search.ts";
import { Needs } from "../session.tsx";
import { Agreement } from "./agreement.tsx";
import { Sheet } from "./sheet.tsx";

export function ReviewPage(): ReactNode {
  const view = oneOf(["agreement"], useSearch()[0].view) ?? "review";
  return (
    <Page
      title="Review"
      actions={
        <Tabs name="view" label="View" value={view} options={{ review: "Blind review", agreement: "Agreement" }} />
      }
    >
      {view === "agreement" ? (
        <Agreement />
      ) : (
        <Needs least="reviewer" to="review forks">
          <Sheet />
        </Needs>
      )}
    </Page>
  );
}
