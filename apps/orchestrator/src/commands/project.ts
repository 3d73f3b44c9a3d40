import { action, type Commands } from "./action.ts";

export function register({ root }: Commands): void {
  root
    .command("status")
    .description("show counts and spend")
    .action(
      action(async ({ api }) => {
        const status = await api.project.status.query();
        return { json: status, text: JSON.stringify(status, null, 2) };
      }),
    );
}
