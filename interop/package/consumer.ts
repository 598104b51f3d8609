import assert from "node:assert/strict";
import { bench, lexical } from "sureline";
import { scripted } from "sureline/testing";

const questions = {
  desk: { type: "choice", criteria: { billing: "Charges and refunds", other: "Anything else" } },
  size: { type: "choice", criteria: [["10", "Large"], "2"] },
  angry: { type: "noul", instructions: "Is the writer angry?" },
} as const;

interface Ticket {
  readonly body: string;
}
const state: Ticket = { body: "Please refund these charges." };
const { answers } = await lexical().decide({ state, questions });
assert(answers.desk.ok && answers.size.ok && answers.angry.ok);
const desk: "billing" | "other" = answers.desk.value;
answers.size.value satisfies "10" | "2";
answers.angry.value satisfies boolean;
// @ts-expect-error The value's type comes from the options.
answers.desk.value satisfies "billing";
assert.equal(desk, "billing");

const { results } = await bench({
  cases: [{ state: "I need a refund.", expected: { desk: "billing" } }],
  questions,
  engines: [lexical()],
});
const accuracy: number | null | undefined = results[0]?.accuracy;
assert.equal(accuracy, 1);
assert.equal(typeof scripted, "function");
console.log("The installed package works.");
