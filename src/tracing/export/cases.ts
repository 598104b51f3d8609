import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileError, inputError, usageError } from "../../core/errors.js";
import { writeAtomically } from "../../core/files.js";
import { count, whole } from "../../core/format.js";
import { hashOf } from "../../core/identity.js";
import { own, parseObject } from "../../core/json.js";
import { quoted, suggest } from "../../core/nearest.js";
import { NO_OPTION } from "../../core/question.js";
import { fileSize } from "../../formats/records/index.js";
import { readText } from "../../formats/records/text.js";
import { HandOvers } from "../hand-overs.js";
import { type Recordings, readRecorded, type Spooled } from "../recorded.js";
import { type Spool, withSpool } from "../spool.js";
import { applyAnnotations } from "./annotations.js";
import { caseRow, type Labelling, reviewRows, type Truth, truthsOf } from "./case-rows.js";
import { exclusionRule } from "./exclusions.js";

const SPLITS = ["train", "validation", "test"] as const;
type Split = (typeof SPLITS)[number];

export interface CaseExportOptions extends Labelling {
  readonly paths: readonly string[];
  /** A new `.jsonl` file of cases; or a new folder, for the splits, `review.jsonl` and `manifest.json`. */
  readonly out: string;
  /** A file of labels, which win over the journal's. */
  readonly labels?: string;
  /** A JSON file that maps each episode, or each run that has none, to a split. */
  readonly splits?: string;
  /** Exclusions to waive. */
  readonly keep?: readonly string[];
  readonly requireApplied?: boolean;
  /** Writes cases that lack the hard ones, which can train a model and cannot score or calibrate one. */
  readonly allowSkew?: boolean;
}

export interface Manifest {
  readonly version: 1;
  readonly decisions: number;
  readonly cases: number;
  /** Decisions that could be cases, and have no label. */
  readonly unlabelled: number;
  /** Labelled decisions that repeat a case. */
  readonly repeats: number;
  readonly excluded: Readonly<Record<string, number>>;
  readonly labels_left_out: Readonly<Record<string, number>>;
  readonly label_sources: Readonly<Record<string, number>>;
  /** Every split holds a case. */
  readonly evaluation_ready: boolean;
  readonly splits: Readonly<Record<string, Split>> | null;
  readonly files: Readonly<Record<string, { readonly rows: number; readonly sha256: string }>>;
  readonly warnings: readonly string[];
}

/** Turns the labelled decisions of journals into cases. Nothing is written until all is checked. */
export function exportCases(options: CaseExportOptions): Promise<Manifest> {
  return withSpool((spool) => exportWith(spool, options));
}

async function exportWith(spool: Spool, options: CaseExportOptions): Promise<Manifest> {
  const { out, keep = [], requireApplied = false } = options;
  const oneFile = out.endsWith(".jsonl");
  if (oneFile && options.splits) throw usageError("--splits", "it makes several files.", "Give a folder as --out.");
  if (existsSync(out)) throw fileError(out, { code: "EEXIST" });
  const exclusionOf = exclusionRule(keep, requireApplied);
  const recordings = await readRecorded(options.paths, spool);
  if (options.teacher !== undefined) checkTeacher(options.teacher, recordings);
  const warnings = [...recordings.warnings];
  if (options.labels) warnings.push(...(await applyAnnotations(options.labels, recordings.decisions, exclusionOf)));

  const splits = options.splits === undefined ? undefined : await readSplits(options.splits, recordings);
  const set = new CaseSet(recordings, splits, options, spool, !oneFile);
  for (const recorded of recordings.decisions.values()) set.add(recorded, exclusionOf(recorded));
  const cases = SPLITS.reduce((sum, split) => sum + set.rows[split].length, 0);
  if (oneFile && cases === 0) throw noCases(options.paths[0]!, set);
  const skew = set.handOvers.shortfallFrom(recordings.handOvers);
  if (skew && !options.allowSkew) throw skewed(options.paths[0]!, skew, set);
  if (skew) warnings.push(`Do not score or calibrate on these cases: ${skew}.`);
  const left = [...set.labelsLeftOut].map(([reason, amount]) => `${whole(amount)} ${reason}`).join(", ");
  if (left) warnings.push(`Labels left out: ${left}. The cases may be easier than the traffic; see --keep.`);

  if (set.outsideOptions > 0) {
    warnings.push(
      `Written as ${NO_OPTION}, which no engine gets right: ${count(set.outsideOptions, "label")} outside the options offered.`,
    );
  }

  const files = oneFile
    ? { [out]: writeRows(out, set.rows.train) }
    : Object.fromEntries(
        Object.entries(set.rows).map(([name, rows]) => [`${name}.jsonl`, writeRows(join(out, `${name}.jsonl`), rows)]),
      );
  const manifest: Manifest = {
    version: 1,
    decisions: recordings.decisions.size + recordings.withoutInputs,
    cases,
    unlabelled: set.unlabelled,
    repeats: set.repeats,
    excluded: Object.fromEntries(set.excluded),
    labels_left_out: Object.fromEntries(set.labelsLeftOut),
    label_sources: Object.fromEntries(set.sources),
    evaluation_ready: SPLITS.every((split) => set.rows[split].length > 0),
    splits: splits ? Object.fromEntries(splits) : null,
    files,
    warnings,
  };
  if (!oneFile) writeAtomically(join(out, "manifest.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  return manifest;
}

class CaseSet {
  readonly rows: Record<Split | "review", (() => object)[]> = { train: [], validation: [], test: [], review: [] };
  readonly excluded = new Map<string, number>();
  readonly labelsLeftOut = new Map<string, number>();
  readonly sources = new Map<string, number>();
  readonly handOvers = new HandOvers();
  unlabelled = 0;
  repeats = 0;
  outsideOptions = 0;
  /** By the hash of a request, the first decision that made it. */
  private readonly requests = new Map<string, { readonly id: string; readonly split: Split }>();
  /** By the hash of a request and a question's id. */
  private readonly labels = new Map<string, { readonly id: string; readonly expected: string }>();

  constructor(
    private readonly recordings: Recordings,
    private readonly splits: ReadonlyMap<string, Split> | undefined,
    private readonly labelling: Labelling,
    private readonly spool: Spool,
    private readonly wantsReview: boolean,
  ) {
    if (recordings.withoutInputs > 0) this.excluded.set("inputs_not_recorded", recordings.withoutInputs);
  }

  add(recorded: Spooled, exclusion: string | undefined): void {
    const { id, run_id, answers } = recorded.decision;
    if (exclusion !== undefined) {
      bump(this.excluded, exclusion);
      for (const _ of recorded.labels) bump(this.labelsLeftOut, exclusion);
      return;
    }
    const episode = this.recordings.episodes.get(run_id);
    const split = this.splits?.get(episode ?? run_id) ?? "train";
    const opened = { ...recorded, request: recorded.request() };
    const request = hashOf([opened.request.state, answers.map((answer) => [answer.question_hash, answer.eligible])]);
    const first = this.requests.get(request) ?? { id, split };
    if (first.split !== split) {
      const problem = `decisions ${quoted(first.id)} and ${quoted(id)} are the same request, in ${first.split} and in ${split}.`;
      throw inputError("--splits", problem, "Put their episodes in one split.");
    }
    this.requests.set(request, first);

    const truths = truthsOf(opened, this.labelling, (reason) => bump(this.labelsLeftOut, reason));
    for (const { question, handedOver } of answers) {
      if (truths.some((truth) => truth.question.id === question)) this.handOvers.add(question, handedOver);
    }
    if (this.wantsReview) this.rows.review.push(...reviewRows(opened, truths).map(this.spool));
    const fresh = truths.filter((truth) => this.isNew(truth, request, id));
    for (const { source } of fresh) bump(this.sources, source);
    this.outsideOptions += fresh.filter(({ outcomes }) => outcomes[0] === NO_OPTION).length;
    if (fresh.length > 0) this.rows[split].push(this.spool(caseRow(opened, fresh, episode)));
    else if (truths.length > 0) this.repeats++;
    else this.unlabelled++;
  }

  private isNew({ question, outcomes }: Truth, request: string, id: string): boolean {
    const key = `${request} ${question.id}`;
    const earlier = this.labels.get(key);
    if (!earlier) this.labels.set(key, { id, expected: outcomes[0]! });
    else if (earlier.expected !== outcomes[0]) {
      const problem = `they are the same request, labelled ${quoted(earlier.expected)} and ${quoted(outcomes[0]!)}.`;
      throw inputError(`decisions ${quoted(earlier.id)} and ${quoted(id)}`, problem, "Correct one with --labels.");
    }
    return !earlier;
  }
}

function bump(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function checkTeacher(teacher: string, { decisions }: Recordings): void {
  const engines = [...new Set([...decisions.values()].map(({ decision }) => decision.engine))];
  if (!engines.includes(teacher)) {
    throw usageError("--teacher", `${quoted(teacher)} made none of these decisions.`, suggest(teacher, engines));
  }
}

function skewed(place: string, skew: string, { labelsLeftOut }: CaseSet): Error {
  const waive = labelsLeftOut.size > 0 ? ", and waive exclusions with --keep all" : "";
  const remedy = `Label a sample that is drawn among all decisions${waive}. For cases only to train on, add --allow-skew.`;
  return inputError(place, `${skew}. A lock calibrated on such easy cases would not hold.`, remedy);
}

const REMEDIES = { self_label: "Add --allow-self-labels.", label_not_offered: "Correct the labels with --labels." };

function noCases(place: string, { labelsLeftOut }: CaseSet): Error {
  if (labelsLeftOut.size === 0) {
    const remedy = "Give a folder as --out to get a review.jsonl to fill in, or use --teacher.";
    return inputError(place, "no decision that could be a case has a label.", remedy);
  }
  const reasons = [...labelsLeftOut].map(([reason, amount]) => `${count(amount, "label")} as ${reason}`);
  const remedies = [...labelsLeftOut.keys()].map(
    (reason) => own(REMEDIES, reason) ?? "Waive an exclusion with --keep.",
  );
  return inputError(place, `every label is left out: ${reasons.join(", ")}.`, [...new Set(remedies)].join(" "));
}

async function readSplits(path: string, { decisions, episodes }: Recordings): Promise<Map<string, Split>> {
  await fileSize(path);
  const given = parseObject(await readText(path));
  if (!given) throw inputError(path, "it is not a JSON object.", 'Write it as {"episode-1": "train", …}.');
  const splits = new Map(Object.entries(given) as [string, Split][]);
  for (const [group, split] of splits) {
    if (SPLITS.includes(split)) continue;
    throw inputError(path, `${quoted(group)} is given no known split.`, suggest(String(split), SPLITS));
  }
  for (const { decision } of decisions.values()) {
    const group = episodes.get(decision.run_id) ?? decision.run_id;
    if (!splits.has(group))
      throw inputError(path, `it leaves out ${quoted(group)}.`, "Give every episode or run a split.");
  }
  return splits;
}

function writeRows(path: string, rows: readonly (() => object)[]): { rows: number; sha256: string } {
  const digest = createHash("sha256");
  function* pieces(): Generator<string> {
    for (const row of rows) {
      const line = `${JSON.stringify(row())}\n`;
      digest.update(line);
      yield line;
    }
  }
  writeAtomically(path, pieces());
  return { rows: rows.length, sha256: digest.digest("hex") };
}
