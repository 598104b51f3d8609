import { NO_OPTION } from "../../core/question.js";
import { Refusal } from "../refusal.js";
import { decisionById } from "./decisions.js";
import { addCase, addToContract, isKeepable } from "./keep.js";
import type { Session } from "./session.js";
import { type Asked, labelsOf } from "./source.js";

type Body = Readonly<Record<string, unknown>>;

/** A request may be one that no option covers. */
export function labelChoices({ type, outcomes }: Asked): readonly string[] {
  return type === "choice" && !outcomes.includes(NO_OPTION) ? [...outcomes, NO_OPTION] : outcomes;
}

export async function giveLabel({ source, database }: Session, { subject, question, choice }: Body): Promise<string> {
  const item = { subject: String(subject), question: String(question) };
  const asked = (await source.inputs(item.subject))?.questions.find(({ id }) => id === item.question);
  const expected = asked && Number.isInteger(choice) ? labelChoices(asked)[choice as number] : undefined;
  if (expected === undefined || !source.canLabel(item)) {
    throw new Refusal(400, "unknown_label", "That is not a label that can be given here. Reload the page.");
  }
  const isCorrection = (await labelsOf(database, item.subject)).some((label) => label.question === item.question);
  await source.save(item, expected, isCorrection);
  source.queue.settle(item);
  return "Saved.";
}

/** The page says which kind of file, and never where it is. */
export async function keepDecision({ source, database, files }: Session, { id, to }: Body): Promise<string> {
  const decision = await decisionById(database, String(id));
  const inputs = decision && (await source.inputs(decision.subject));
  if (!decision || !inputs || !isKeepable(inputs) || (to !== "cases" && to !== "contract")) {
    throw new Refusal(400, "not_keepable", "Only a decision whose inputs were kept can go in cases or a contract.");
  }
  const labels = await labelsOf(database, decision.subject);
  const added = await (to === "cases" ? addCase : addToContract)(files[to], { decision, inputs, labels });
  return added ? `Added to ${files[to]}.` : `It is in ${files[to]} already.`;
}
