// @ts-check
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("every greeting has a place for the name", () => {
  /** @type {Record<string, string>} */
  const greetings = JSON.parse(readFileSync("greetings.json", "utf8"));
  for (const greeting of Object.values(greetings)) {
    assert.match(greeting, /\{name\}/);
  }
});
