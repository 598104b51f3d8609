// Routes support tickets, hands the unsure ones to a person, and records the truth when it arrives.
import { parseArgs } from "node:util";
import { openJournal, recorder, selectEngine, trainTfidf } from "sureline";

const { values } = parseArgs({
  options: { engine: { type: "string" }, config: { type: "string" }, journal: { type: "string", default: "journal" } },
});

const questions = {
  team: {
    type: "choice",
    instructions: "Which team should handle this ticket?",
    criteria: { billing: "Charges and refunds", delivery: "Parcels and tracking", account: "Logins and settings" },
  },
};

const HISTORY = {
  billing: [
    "I was charged twice",
    "Please refund my order",
    "The invoice shows the wrong amount",
    "Why was my card charged?",
  ],
  delivery: [
    "My parcel has not arrived",
    "The tracking link is dead",
    "The courier left my parcel outside",
    "When will it ship?",
  ],
  account: [
    "I cannot log in",
    "Reset my password please",
    "Change the email on my account",
    "My login code never comes",
  ],
};
const INBOX = [
  ["T-1", "You charged my card twice, I want a refund. Write to ana@example.com", "billing"],
  ["T-2", "Where is my parcel? Tracking has not moved", "delivery"],
  ["T-3", "The password reset does not let me log in", "account"],
  ["T-4", "Hello, something is off", "account"],
];

const train = Object.entries(HISTORY).flatMap(([team, texts]) =>
  texts.map((state) => ({ state, questions, labels: { team: { expected: team } } })),
);
const engine = values.engine || values.config ? await selectEngine(values) : await trainTfidf(train);
const router = recorder(engine, {
  journal: values.journal,
  phase: "routing",
  metadata: { application: "support-routing" },
  recordInputs: true,
  redact: (text) => text.replace(/\S+@\S+/g, "[email]"),
});

const resolved = [];
for (const [ticket, text, team] of INBOX) {
  const decision = await router.decide({ state: text, questions }, { observationId: ticket });
  const answer = decision.answers.team;
  // 0.7 is a guess. `sureline calibrate` finds a threshold with a guarantee, and `gate` applies it.
  const sure = answer.ok && answer.probability >= 0.7;
  router.action(decision, sure ? "applied" : "skipped", sure ? {} : { reason: "handed_over" });
  console.log(`${ticket} goes to ${sure ? answer.value : "a person"}`);
  resolved.push([decision.id, team]);
}
router.outcome("inbox_empty", { tickets: INBOX.length });
await router.close();

// Days later, the help desk knows which team closed each ticket. It needs only the decision's id.
const helpDesk = openJournal({ journal: values.journal, metadata: { application: "help-desk" } });
for (const [id, team] of resolved) helpDesk.label(id, team, { source: "help_desk" });
await helpDesk.close();
