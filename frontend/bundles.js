// Writes the committed bundles or, with --check, fails if one differs from what its source gives.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const BUNDLES = [
  {
    entryPoints: ["math.js"],
    format: "iife",
    alias: { "#default-font": "@mathjax/mathjax-tex-font/mjs" },
    outfile: "../webapp/previews/static/vendor/math.min.js",
  },
  { entryPoints: ["codemirror.js"], format: "esm", outfile: "../webapp/drafts/static/vendor/codemirror.min.js" },
];

for (const bundle of BUNDLES) {
  const { outputFiles } = await build({ ...bundle, bundle: true, minify: true, legalComments: "eof", write: false });
  const [{ path, contents }] = outputFiles;
  if (!process.argv.includes("--check")) writeFileSync(path, contents);
  else if (!readFileSync(path).equals(contents)) {
    console.error(`${bundle.outfile} does not match its source. Run: make bundles`);
    process.exitCode = 1;
  }
}
