import * as z from "zod";
import { RECORD_FORMATS } from "../formats/records/records.js";

/** A name, a path into a JSON row, or a position from 1. */
export const column = z.union([z.string().min(1), z.int().min(1)]);

/** One column, or a column for each question by its id. */
export const columnByQuestion = z.union([column, z.record(z.string(), column)]);

/** Turns off a column that would be found by its name. */
export const none = z.literal(false).describe("Ignores a column of this name.");

/** How to find the rows in a file. */
export const layoutSettings = {
  format: z.enum(RECORD_FORMATS).optional().describe("The file's format, where its name does not say."),
  header: z.boolean().optional().describe("Whether a table's first row names its columns."),
  sheet: z.string().optional().describe("The sheet of a workbook."),
  key: z
    .union([z.string(), z.array(z.string()).min(1)])
    .optional()
    .describe("The key, or keys, of the rows in a JSON object."),
};
