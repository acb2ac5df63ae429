-- One row: how far the history has been read, as JSON.
CREATE TABLE state (
    register INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    progress TEXT
) STRICT;

-- The commits that were made on this machine, and those fetched that hold unreviewed work.
CREATE TABLE commits (
    id TEXT PRIMARY KEY,
    facts TEXT NOT NULL
) STRICT;

-- What a commit changed in one file, or what a person accepted or wrote there without a commit.
CREATE TABLE changes (
    n INTEGER PRIMARY KEY,
    commit_id TEXT,
    path TEXT NOT NULL,
    -- Where a later commit moved the file.
    moved_to TEXT,
    sides TEXT NOT NULL,
    -- Null when every line is reviewed.
    unreviewed TEXT,
    is_own INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    at INTEGER NOT NULL
) STRICT;
CREATE INDEX changes_by_path ON changes (path, revision);
CREATE INDEX changes_by_revision ON changes (revision);
CREATE INDEX changes_moved ON changes (moved_to) WHERE moved_to IS NOT NULL;
CREATE INDEX changes_open ON changes (commit_id) WHERE unreviewed IS NOT NULL AND commit_id IS NOT NULL;

-- The line hashes of file versions that git may not have.
CREATE TABLE prints (
    entry TEXT PRIMARY KEY,
    lines BLOB NOT NULL
) STRICT;

-- A copy of each work tree's marks, for when its lines turn up in another.
CREATE TABLE marks (
    slot TEXT NOT NULL,
    member TEXT NOT NULL,
    marks BLOB NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (slot, member)
) STRICT;

CREATE TABLE acceptances (
    n INTEGER PRIMARY KEY,
    facts TEXT NOT NULL UNIQUE
) STRICT;

-- What each of the latest reviews was about to change, so that it can be undone.
CREATE TABLE before_reviews (
    n INTEGER PRIMARY KEY,
    review TEXT NOT NULL UNIQUE,
    facts TEXT NOT NULL
) STRICT;
