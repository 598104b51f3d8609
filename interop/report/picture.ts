// Draws docs/images/report.png from a real run on Banking77: the top of its report in light, and more of it in dark.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { dataPath } from "../../checks/data.js";
import { bench, calibrate, report } from "../../dist/index.js";
import { folder, launch, ROOT } from "./browser.js";

const [WIDTH, HEIGHT] = [940, 1088];

const split = (name: string) => ({ path: dataPath(`labelled/banking77/${name}.csv`) });
const { run } = await bench({
  out: join(folder, "run"),
  suite: {
    name: "Banking77",
    cases: { ...split("test"), state: "text", labels: { intent: "category" } },
    train: split("train"),
    questions: { intent: { type: "choice", instructions: "What does the customer want?" } },
    engines: Object.fromEntries(["tfidf", "lexical", "majority"].map((provider) => [provider, { provider }])),
  },
});
const lock = join(folder, "lock.json");
await calibrate({ run, out: lock });
const { files } = await report({ run, lock });

const browser = await launch();
async function shot(colorScheme: "light" | "dark", heading?: string): Promise<string> {
  const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT }, colorScheme });
  await page.goto(pathToFileURL(files[0]!).href);
  const y = heading ? (await page.getByRole("heading", { name: heading }).boundingBox())!.y - 36 : 12;
  const png = await page.screenshot({ fullPage: true, clip: { x: 0, y, width: WIDTH, height: HEIGHT } });
  return `<img src="data:image/png;base64,${png.toString("base64")}">`;
}
const halves = (await shot("light")) + (await shot("dark", "Can the probabilities be trusted?"));
const sheet = await browser.newPage({ viewport: { width: 2 * WIDTH + 2, height: HEIGHT + 2 } });
await sheet.setContent(`<body style="display: flex; margin: 1px; background: #8f98a6">${halves}`);
await sheet.screenshot({ path: join(ROOT, "docs/images/report.png") });
await browser.close();
