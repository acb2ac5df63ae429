-- The last run has a fold of its own, so that a hook need not read what is pending.
-- No event is touched: those of format 1 are decoded as they are.
DROP TABLE checkpoint;

CREATE TABLE checkpoints (
    name  TEXT PRIMARY KEY,
    fold  TEXT NOT NULL,
    state TEXT NOT NULL
) STRICT;
