import type { ReactNode } from "react";
import { Tabs } from "../parts/controls.tsx";
import { Page } from "../parts/layout.tsx";
import { oneOf, useSearch } from "../parts/use-search.ts";
import { CrossFits } from "./cross-fits.tsx";
import { Leaderboard } from "./leaderboard.tsx";
import { Students } from "./students.tsx";
import { Uplifts } from "./uplifts.tsx";

const VIEWS = { leaderboard: Leaderboard, students: Students, studies: Uplifts };

export function ModelsPage(): ReactNode {
  const view = oneOf(["students", "studies"], useSearch()[0].view) ?? "leaderboard";
  const View = VIEWS[view];
  const options = { leaderboard: "Leaderboard", students: "Students", studies: "Studies" };
  return (
    <Page title="Models" actions={<Tabs name="view" label="View" value={view} options={options} />}>
      {view === "studies" && <CrossFits />}
      <View />
    </Page>
  );
}
