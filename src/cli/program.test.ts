import { expect, it } from "vitest";
import { createProgram } from "./program.js";

function helpOf(command) {
  let text = "";
  command.configureOutput({
    writeOut: (piece) => (text += piece),
    getOutHelpWidth: () => 110,
    getOutHasColors: () => false,
  });
  command.outputHelp();
  return text.trimEnd();
}

function withDescendants(command, path = []) {
  const names = [...path, command.name()];
  return [{ title: names.join(" "), command }, ...command.commands.flatMap((child) => withDescendants(child, names))];
}

const commands = withDescendants(await createProgram());

it("keeps the CLI reference current", async () => {
  const sections = commands.map(({ title, command }) => `## ${title}\n\n\`\`\`text\n${helpOf(command)}\n\`\`\`\n`);
  const introduction = `# Commands

Generated from \`--help\`. Results go to stdout; progress and warnings go to stderr. \`--json\` prints one JSON document
and nothing else. A share may be written as \`0.05\` or as \`5%\`.

| Exit status | Meaning |
| --- | --- |
| 0 | Done, or passed |
| 1 | A check failed |
| 2 | A usage, input or identity error |
| 3 | A service failed |
| 4 | Inconclusive, or cut short |
`;
  await expect([introduction, ...sections].join("\n")).toMatchFileSnapshot("../../docs/cli.md");
});

it("shows an example for every command", () => {
  const leaves = commands.filter(({ command }) => command.commands.length === 0);
  expect(leaves.filter(({ command }) => !/^Examples?:/m.test(helpOf(command))).map(({ title }) => title)).toEqual([]);
});
