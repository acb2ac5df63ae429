// Shows the real code-server in Chromium and uses it as a person would. Run it only on loopback.
//
//   node vscode.cjs TOOLS [CODE-SERVER FLAG...]
//
// Each line of input is a step, `["name", argument...]`. The answer is `{"value"}` or `{"error"}`.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const readline = require("node:readline");

const ADDRESS = "127.0.0.1:8080";
const PATIENCE_MS = 120_000;

async function start(tools, flags) {
  const quiet = ["--auth=none", "--disable-telemetry", "--disable-update-check"];
  // With a gallery, it would look up a public host.
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
  const stdio = ["ignore", "pipe", "ignore"];
  const server = spawn("code-server", [`--bind-addr=${ADDRESS}`, ...quiet, ...flags], {
    env,
    stdio,
  });
  for (let said = ""; !said.includes("listening on"); ) {
    said += await once(server.stdout, "data");
  }
  server.stdout.resume();
  const { chromium } = require(`${tools}/browser/node_modules/playwright-core`);
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

function steps(page) {
  const find = (selector, hasText) => page.locator(selector, { hasText }).filter({ visible: true });
  return {
    async open(query) {
      await page.goto(`http://${ADDRESS}/?${query}`);
      await find(".statusbar-item").first().waitFor();
    },
    see: (selector, text) => find(selector, text).first().waitFor(),
    gone: (selector, text) => find(selector, text).first().waitFor({ state: "detached" }),
    click: (selector, text) => find(selector, text).first().click(),
    texts: (selector) => find(selector).allInnerTexts(),
    press: (keys) => page.keyboard.press(keys),
    async pressUntil(keys, selector, text) {
      const [shown, timeout] = [find(selector, text).first(), PATIENCE_MS / 10];
      for (let tries = 1; !(await shown.isVisible()); tries++) {
        await page.keyboard.press(keys);
        await shown.waitFor({ timeout }).catch((error) => tries < 10 || Promise.reject(error));
      }
    },
    type: (text) => page.keyboard.type(text),
    async command(title) {
      await page.keyboard.press("F1");
      await find(".quick-input-box input").fill(`>${title}`);
      await find(".quick-input-list .monaco-list-row.focused", title).waitFor();
      await page.keyboard.press("Enter");
    },
    picture: (path) => page.screenshot({ path }).then(() => null),
  };
}

async function main() {
  const [tools, ...flags] = process.argv.slice(2);
  const known = steps(await start(tools, flags));
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [name, ...args] = JSON.parse(line);
    const answer = await known[name](...args).then(
      (value) => ({ value }),
      async (error) => ({ error: `${error.message}\n${await known.texts("body")}` }),
    );
    console.log(JSON.stringify(answer));
  }
  process.exit();
}

module.exports = { start, steps };
if (require.main === module) {
  main();
}
