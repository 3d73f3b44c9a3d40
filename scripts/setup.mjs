// Makes a fresh clone ready to run. Plain JavaScript, because it runs before anything is installed.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const options = { stdio: ["ignore", 2, 2], env: { ...process.env, TURBO_TELEMETRY_DISABLED: "1" } };
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

try {
  if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
    execSync("npm ci --include=dev --ignore-scripts", options);
  }
  execSync("npm run -s build", options);
} catch (error) {
  console.error(`Set-up stopped: ${error.message}`);
  process.exit(1);
}
