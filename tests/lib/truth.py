"""What tests/programs/tree.c does, in page faults under `run`."""

TREE = {"run": 3, "run;mid": 5, "run;mid;leaf": 30, "run;mid;outer;inner": 7, "run;mid;outer;inner;leaf": 11,
        "run;recurse;recurse;recurse;leaf": 20}
TREE_WITHOUT_INLINES = {"run": 3, "run;mid": 12, "run;mid;leaf": 41, "run;recurse;recurse;recurse;leaf": 20}
