// Fails if the Khronos validator has any error or warning about the file that is named.

import { readFileSync } from "node:fs";
import { validateBytes } from "gltf-validator";

const { issues } = await validateBytes(new Uint8Array(readFileSync(process.argv[2])));
if (issues.numErrors + issues.numWarnings > 0) {
  console.error(issues.messages);
  process.exit(1);
}
