// Installs and builds a clone. npm also runs it before it packs one, or installs one from a git URL.
// Plain JavaScript, because it runs before anything is installed.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

// Standard output belongs to the caller, such as `npm pack --json`. So do these two options, which npm hands down.
const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1", npm_config_dry_run: "false", npm_config_global: "false" };
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2], env });
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

try {
  if (
    !changedAt("node_modules/turbo") ||
    changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")
  ) {
    run("npm ci --include=dev --ignore-scripts");
  }
  run("npm run -s build");
} catch (error) {
  console.error(`Set-up stopped: ${error.message}`);
  process.exit(1);
}
