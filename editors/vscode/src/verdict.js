// Reads what the binary has written. `docs/files.md` describes the fields.

const fs = require("node:fs/promises");
const path = require("node:path");

const MAX_BYTES = 32 << 20;

/**
 * @typedef {object} Hunk
 * @property {string} id
 * @property {number} line
 * @property {number} end_line
 * @property {number} added
 * @property {number} removed
 * @property {string | null} symbol
 * @property {boolean} flagged
 * @property {string | null} fold
 * @property {string} [aside]
 * @property {boolean} [kept]
 *
 * @typedef {object} File
 * @property {string} path
 * @property {string} status
 * @property {number} added
 * @property {number} removed
 * @property {boolean} flagged
 * @property {Hunk[]} hunks
 * @property {{ code: string, text: string }[]} reasons
 * @property {{ tone: string, score: string, kind: string, asides: string[], debris?: string, standing: string }} labels
 *
 * @typedef {object} Finding
 * @property {string} [path]
 * @property {[number, number]} [lines]
 * @property {string} severity
 * @property {string} code
 * @property {string} text
 * @property {{ path: string, line: number }} [other]
 *
 * @typedef {{ file: string, line: number, end_line: number, lines: string[], label: string }} Debris
 * @typedef {{ topic: string, tone: string, text: string, path?: string, line?: number, rule?: string }} Remark
 *
 * @typedef {object} Verdict
 * @property {string} id
 * @property {string} [next_id]
 * @property {number} revision
 * @property {number} alert_revision
 * @property {string} headline
 * @property {boolean} interrupt
 * @property {boolean} stale
 * @property {{ answer: string, tone: string, size: string, judge: string, news: string, remarks: Remark[] }} labels
 * @property {{ files: number, to_read: number }} summary
 * @property {File[]} files
 * @property {Finding[]} findings
 * @property {Debris[]} debris
 * @property {string[]} prompts
 *
 * With no verdict and no problem, nothing is pending.
 * @typedef {object} Reading
 * @property {Verdict} [verdict]
 * @property {string} [problem]
 * @property {boolean} [hasRun] A hook or a command has recorded something here.
 * @property {boolean} [judging]
 * @property {string} [notesId] Changes with the person's notes.
 */

/**
 * Undefined if there is no such file.
 * @param {string} file
 * @returns {Promise<any>}
 */
async function readJson(file) {
  const stat = await fs.stat(file).catch(() => undefined);
  if (stat && (!stat.isFile() || stat.size > MAX_BYTES)) {
    throw new Error(
      `${file} is not a file of at most 32 MiB; use \`jev-lens review\` for this change`,
    );
  }
  const text = await fs
    .readFile(file, "utf8")
    .catch((error) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return {};
  }
}

/** @param {any} verdict */
function isWhole(verdict) {
  const lists = [
    verdict.files,
    verdict.findings,
    verdict.debris,
    verdict.prompts,
    verdict.labels?.remarks,
  ];
  const isRow = (/** @type {any} */ file) =>
    typeof file?.path === "string" &&
    file.labels &&
    [file.hunks, file.reasons].every(Array.isArray);
  const words = [verdict.id, verdict.headline, verdict.labels?.answer, verdict.labels?.news];
  return (
    lists.every(Array.isArray) &&
    words.every((it) => typeof it === "string") &&
    verdict.summary &&
    verdict.files.every(isRow)
  );
}

/**
 * @param {string} data The repository's data directory.
 * @returns {Promise<Reading>}
 */
async function read(data) {
  const state = await readJson(path.join(data, "state.json")).catch(() => ({}));
  const known = {
    hasRun: state !== undefined,
    judging: state?.judging === true,
    notesId: state?.notes_id,
  };
  try {
    const verdict = await readJson(path.join(data, "verdict.json"));
    if (verdict?.version > 1) {
      return {
        ...known,
        problem: `the verdict has version ${verdict.version}, and this extension reads 1; run \`jev-lens setup\` to update it`,
      };
    }
    if (
      verdict === undefined ||
      verdict?.reviewed ||
      verdict?.mode === "shadow" ||
      (verdict?.id && verdict.id === state?.reviewed_id)
    ) {
      return known;
    }
    return verdict && isWhole(verdict)
      ? { ...known, verdict }
      : {
          ...known,
          problem: "verdict.json is incomplete or from an older release; judge again to rewrite it",
        };
  } catch (error) {
    return { ...known, problem: /** @type {Error} */ (error).message };
  }
}

/**
 * A verdict is news once for each edition. The binary begins another when its findings get worse.
 * @param {Verdict} verdict
 */
function edition(verdict) {
  return `${verdict.next_id ?? verdict.id}:${verdict.alert_revision}`;
}

/**
 * "Lines 40-58 in Session.refresh".
 * @param {Hunk} hunk
 */
function nameOf(hunk) {
  const lines =
    hunk.line === hunk.end_line ? `Line ${hunk.line}` : `Lines ${hunk.line}-${hunk.end_line}`;
  return hunk.symbol ? `${lines} in ${hunk.symbol}` : lines;
}

/** @param {File} file */
function dueHunks(file) {
  return file.hunks.filter((hunk) => !hunk.kept);
}

module.exports = { dueHunks, edition, nameOf, read };
