// An agent picks its next tool. Only the tools that can run are eligible, and a lone one costs no request.
import { parseArgs } from "node:util";
import { defineEngine, recorder, selectEngine } from "sureline";

const { values } = parseArgs({
  options: { engine: { type: "string" }, config: { type: "string" }, journal: { type: "string", default: "journal" } },
});

const TOOLS = {
  search: { about: "Search the handbook for pages", usable: (notes) => !notes.includes("search") },
  read: { about: "Read a page that was found", usable: (notes) => notes.includes("search") && !notes.includes("read") },
  calculate: { about: "Add, multiply or divide numbers", usable: (notes) => !notes.includes("calculate") },
  answer: { about: "Reply to the user", usable: (notes) => notes.length > 0 },
};
const TASKS = [
  "Search the handbook and read the page on leave",
  "Multiply 12 by 7",
  "Search, read the rates, then add them",
];
const criteria = Object.entries(TOOLS).map(([name, { about }]) => [name, about]);
const questions = { tool: { type: "choice", instructions: "Which tool should the agent use next?", criteria } };

/** Stands in for a model: it favours the first tool whose description shares a verb with the task. */
const keywords = defineEngine({
  name: "keywords",
  info: { deployment: "offline", price: { inputPerMillionUsd: 0, outputPerMillionUsd: 0 } },
  answer({ state, questions: [{ outcomes, descriptions }] }) {
    const asked = state.task.toLowerCase().match(/search|read|add|multiply/g) ?? [];
    const found = descriptions.findIndex((text) => asked.some((verb) => text.toLowerCase().includes(verb)));
    return { answers: { tool: { value: outcomes.at(found) } } };
  },
});

const engine = values.engine || values.config ? await selectEngine(values) : keywords;
const agent = recorder(engine, {
  journal: values.journal,
  phase: "tools",
  metadata: { application: "tool-selection" },
});

let finished = 0;
for (const task of TASKS) {
  const notes = [];
  while (!notes.includes("answer")) {
    const eligible = { tool: Object.keys(TOOLS).filter((name) => TOOLS[name].usable(notes)) };
    const decision = await agent.decide({ state: { task, notes }, questions, eligible });
    const { tool } = decision.answers;
    if (!tool.ok) {
      console.log(`No tool was chosen: ${tool.message}`);
      break;
    }
    notes.push(tool.value);
    agent.action(decision, "applied", { details: { step: notes.length } });
  }
  if (notes.includes("answer")) finished++;
  console.log(`${task}: ${notes.join(" > ")}`);
}
agent.outcome("done", { tasks: TASKS.length, finished });
await agent.close();
