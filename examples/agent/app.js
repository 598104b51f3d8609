// A stand-in for an agent, to try `sureline ab` offline. Its two "LLMs" are a table of replies and a pause.
import { setTimeout as pause } from "node:timers/promises";
import { lexical } from "sureline";

const router = lexical();
const questions = {
  route: {
    type: "choice",
    instructions: "Which model should answer?",
    criteria: {
      small: "What is a fact, how many, convert, spell or translate.",
      large: "Why, explain, compare, design or debug.",
    },
  },
};

const MODELS = { small: { ms: 8, usdPerToken: 1e-7 }, large: { ms: 40, usdPerToken: 3e-6 } };
const EASY = [
  [/capital/, "Canberra."],
  [/7 times 8/, "56"],
  [/kilometres/, "5,000 metres."],
  [/translate/i, "Gracias."],
  [/leap/, "366 days."],
  [/spell/i, "Necessary."],
  [/symbol/, "Au."],
  [/hexagon/, "Six."],
];
const HARD = [
  [/sky/, "Air scatters short wavelengths most."],
  [/TCP/, "TCP is reliable and ordered; UDP is neither."],
  [/deadlock/, "Take the locks in one order everywhere."],
  [/complexity/, "Each step halves the range, so it is logarithmic."],
];

export async function run({ prompt, decisions, signal }) {
  const routing = decisions ? await router.decide({ state: prompt, questions }, { signal }) : undefined;
  const route = routing?.answers.route;
  const isSure = Boolean(route?.ok && route.probability >= 0.55);
  const name = isSure ? route.value : "large";

  await pause(MODELS[name].ms, undefined, { signal });
  const known = name === "large" ? [...EASY, ...HARD] : EASY;
  const reply = known.find(([pattern]) => pattern.test(prompt))?.[1] ?? "I don't know.";
  const tokens = Math.ceil((prompt.length + reply.length) / 4);
  return {
    reply,
    llm_calls: 1,
    tokens,
    cost_usd: tokens * MODELS[name].usdPerToken,
    decisions: decisions ? 1 : 0,
    fallbacks: decisions && !isSure ? 1 : 0,
    decision_ms: routing?.latencyMs ?? 0,
  };
}
