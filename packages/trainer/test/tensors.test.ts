import { expect, test } from "vitest";
import { noPython, python, SETUP_MS } from "./tiny.ts";

test.skipIf(noPython)(
  "the Python tests pass",
  async () => {
    const report = await python(["-m", "pytest", "-q", "--tb=short"], ["requirements-test.txt"]).catch(
      (error) => `${error.message}\n${error.stdout}`,
    );
    expect(report).toMatch(/^\d+ passed/m);
  },
  SETUP_MS,
);
