import { readFileSync } from "node:fs";
import { relative, sep } from "node:path";
import { build } from "rolldown";
import license from "rollup-plugin-license";

// Node takes about a millisecond to load each module, and a command has hundreds. So the source, and the libraries in
// devDependencies that it uses, are bundled. What a command does not need still stays in chunks that it never loads.
const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
// zod is installed only for our type declarations.
const { zod: _, ...installed } = { ...dependencies, ...optionalDependencies, ...peerDependencies };

/** Module ids are absolute, and the checkout may itself lie under a folder named `src`. */
const inProject = (pattern) => (id) => pattern.test(relative(".", id).replaceAll(sep, "/"));

await build({
  input: { index: "src/index.ts", "testing/index": "src/testing/index.ts", "cli/main": "src/cli/main.ts" },
  platform: "node",
  external: (id) => Object.keys(installed).some((name) => id === name || id.startsWith(`${name}/`)),
  output: {
    dir: "dist",
    cleanDir: true,
    chunkFileNames: "chunks/[name].js",
    comments: false,
    codeSplitting: {
      // Left alone, the bundler makes a chunk of nearly every shared file. A module goes to the first group that takes it.
      groups: [
        { name: "start", test: inProject(/^src\/core\/(errors|format|thrown|units|version)\.ts/) },
        { name: "library", tags: ["$initial"], test: inProject(/^src\/(?!cli|testing|index)|\/fastest-levenshtein\//) },
        { name: "analysis", test: inProject(/^src\/(core|stats|run|journal\/(read|lines|shape))\b/) },
      ],
    },
  },
  plugins: [license({ thirdParty: { output: "dist/THIRD-PARTY-LICENSES.txt" } })],
});
