// Times the VS Code extension in the real code-server. `scripts/bench-vscode` prepares and runs it.
const fs = require("node:fs");
const { start, steps } = require("../tests/rigs/vscode.cjs");

const [tools, folder, data] = process.argv.slice(2);
const [STARTS, DRAWS] = [5, 15];
const ROW = ".part.sidebar .monaco-list-row";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** From the request for the page to a started workbench, and the editor's own time for us. */
async function timeStart(page, window) {
  await window.open(`folder=${folder}`);
  await window.see('[id="jev-lens.jev-lens.jevLens.verdict"]');
  const editor = await page.evaluate(
    () => performance.getEntriesByName("code/didStartWorkbench")[0].startTime,
  );
  await window.command("Developer: Show Running Extensions");
  const time = page.locator(".extension", { hasText: "jev-lens" }).locator(".activation-time");
  const activation = Number((await time.innerText()).match(/(\d+)ms/)[1]);
  await window.command("View: Close All Editors");
  return { editor, activation, share: activation / editor };
}

/** From replacing `verdict.json` to the frame after its first file is in the view. */
async function timeDraw(page, verdict, nth) {
  const name = `drawn-${nth}.py`;
  await page.evaluate(
    ([row, name]) => {
      globalThis.drawn = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          if ([...document.querySelectorAll(row)].some((it) => it.textContent.includes(name))) {
            observer.disconnect();
            requestAnimationFrame(() => resolve(Date.now()));
          }
        });
        observer.observe(document.querySelector(".part.sidebar"), {
          subtree: true,
          childList: true,
        });
      });
    },
    [ROW, name],
  );
  verdict.files[0].path = name;
  verdict.id = `bench-${nth}`;
  fs.writeFileSync(`${data}/next.json`, JSON.stringify(verdict));
  const began = Date.now();
  fs.renameSync(`${data}/next.json`, `${data}/verdict.json`);
  return (await page.evaluate(() => globalThis.drawn)) - began;
}

async function main() {
  const page = await start(tools, ["--disable-workspace-trust"]);
  const window = steps(page);
  const [starts, draws] = [[], []];
  while (starts.length < STARTS) {
    starts.push(await timeStart(page, window));
  }
  await window.click('[id="jev-lens.jev-lens.jevLens.verdict"]');
  await window.see(ROW, ".py");
  const verdict = JSON.parse(fs.readFileSync(`${data}/verdict.json`));
  while (draws.length < DRAWS) {
    await page.waitForTimeout(1500);
    draws.push(await timeDraw(page, verdict, draws.length));
  }
  const of = (key) => median(starts.map((it) => it[key]));
  const share = (100 * of("share")).toFixed(1);
  console.log(`activation: ${of("activation")} ms, ${share}% of ${Math.round(of("editor"))} ms`);
  console.log(`${verdict.files.length} files: ${median(draws)} ms, at worst ${Math.max(...draws)}`);
  process.exit();
}

main();
