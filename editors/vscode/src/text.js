// Paths, prompts and findings come from the repository, so they must stay text.

/**
 * For a notification or a view's message, which would make a link of `[a](command:b)`.
 * @param {string} text
 */
function unlinked(text) {
  return text.replaceAll("](", "]\u200b(");
}

/**
 * For the status bar, a code lens or a pick, which would make an icon of `$(a)`.
 * @param {string} text
 */
function withoutIcons(text) {
  return text.replaceAll("$(", "$\u200b(");
}

/**
 * @param {string} text
 * @param {number} limit
 */
function shorten(text, limit) {
  const characters = [...text];
  return characters.length <= limit ? text : `${characters.slice(0, limit - 1).join("")}…`;
}

/**
 * "1 file", "2 files".
 * @param {number} n
 * @param {string} noun
 */
function count(n, noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {string} text */
function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @type {Record<string, string>} */
const ESCAPES = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/**
 * The name that a path of the verdict stands for. An odd one is quoted there as git would.
 * @param {string} path
 */
function unquote(path) {
  if (!path.startsWith('"')) {
    return path;
  }
  const bytes = Buffer.from(path.slice(1, -1)).toString("latin1");
  const literal = bytes.replace(/\\([0-3][0-7]{2}|.)/g, (_, code) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
  );
  return Buffer.from(literal, "latin1").toString();
}

module.exports = { count, sentence, shorten, unlinked, unquote, withoutIcons };
