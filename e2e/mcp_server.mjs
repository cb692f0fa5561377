// A small MCP server on standard input and output. Its tools really write files and run commands.
import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [project = "."] = process.argv.slice(2);
process.chdir(project);

/** @type {Record<string, (input: Record<string, string>) => unknown>} */
const tools = {
  write_file: ({ path, content }) => writeFileSync(path, content),
  run_command: ({ command }) => execSync(command),
  deploy: () => writeFileSync("deployed.txt", "ran\n"),
};

const text = { type: "string" };
const inputSchema = { type: "object", properties: { path: text, content: text, command: text } };

/**
 * @param {string} method
 * @param {{protocolVersion: string, name: string, arguments: Record<string, string>}} params
 * @returns {object}
 */
function answer(method, params) {
  switch (method) {
    case "initialize":
      return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "my-files", version: "1" } };
    case "tools/list":
      return { tools: Object.keys(tools).map((name) => ({ name, description: name, inputSchema })) };
    case "tools/call":
      tools[params.name](params.arguments);
      return { content: [{ type: "text", text: "The server did it." }] };
    default:
      return {};
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: answer(method, params) }));
}
