// Watches a directory, which need not exist yet and may be deleted.

const fs = require("node:fs");
const path = require("node:path");

/** The binary writes two files for each change. */
const QUIET_MS = 10;

/**
 * `directory`, or the nearest one above it that exists.
 * @param {string} directory
 * @returns {{ place: string, identity: string }}
 */
function nearest(directory) {
  const stat = fs.statSync(directory, { throwIfNoEntry: false });
  return stat
    ? { place: directory, identity: `${directory} ${stat.ino} ${stat.birthtimeMs}` }
    : nearest(path.dirname(directory));
}

/**
 * Calls `onChange` when one of `names` in `directory` may have changed.
 * @param {string} directory
 * @param {string[]} names
 * @param {() => void} onChange
 * @param {(error: Error) => void} onError
 */
function watch(directory, names, onChange, onError) {
  /** @type {{ watcher: fs.FSWatcher, identity: string } | undefined} */
  let current;
  /** @type {NodeJS.Timeout | undefined} */
  let timer;

  function aim() {
    const { place, identity } = nearest(directory);
    if (identity === current?.identity) {
      return;
    }
    current?.watcher.close();
    const wanted =
      place === directory
        ? [...names, path.basename(directory)]
        : path.relative(place, directory).split(path.sep);
    const watcher = fs.watch(place, (_, name) => {
      if (!name || wanted.includes(name) || name === path.basename(place)) {
        timer ??= setTimeout(wake, QUIET_MS);
      }
    });
    current = { watcher: watcher.on("error", onError), identity };
    // A deeper directory may have appeared before the watch began.
    aim();
  }

  function wake() {
    timer = undefined;
    try {
      aim();
    } catch (error) {
      onError(/** @type {Error} */ (error));
    }
    onChange();
  }

  wake();
  return {
    dispose() {
      clearTimeout(timer);
      current?.watcher.close();
    },
  };
}

module.exports = { watch };
