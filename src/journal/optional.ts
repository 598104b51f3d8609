import { systemCode, usageError } from "../core/errors.js";

/** Loads a package that is not always installed, or says how to get it. */
export async function optionalPackage<Module>(name: string, use: string, load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    if (!systemCode(error)?.endsWith("MODULE_NOT_FOUND")) throw error;
    throw missingPackage(name, use);
  }
}

export function missingPackage(name: string, use: string): Error {
  return usageError(use, `it needs ${name}, which is not installed.`, `Run: npm install ${name}`);
}
