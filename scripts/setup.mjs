// Installs and builds a clone. npm also runs it before it packs one, or installs one from a git URL.
// Plain JavaScript, because it runs before anything is installed.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

// npm hands its caller's options down, and these are not meant for the clone's own install.
const own = { npm_config_dry_run: "false", npm_config_global: "false", npm_config_json: "false" };
const env = { ...process.env, ...own, TURBO_TELEMETRY_DISABLED: "1" };
// Standard output is left to the caller, such as `npm pack --json`.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2], env });
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

try {
  // Before version 12, npm prepares a git dependency with a second global install, which wrecks the first.
  if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") {
    throw new Error("this npm cannot install a git URL globally. Run `npm pack URL`, then `npm install -g` the file.");
  }
  const installedAt = changedAt("node_modules/turbo") && changedAt("node_modules/.package-lock.json");
  if (installedAt < changedAt("package-lock.json")) run("npm ci --include=dev --ignore-scripts");
  run("npm run -s build");
} catch (error) {
  console.error(`Set-up stopped: ${error.message}`);
  process.exit(1);
}
