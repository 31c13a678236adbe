/* Every number that the gate and `trend` rest on. tests/unit/test_error_rates.c measures them. */
#pragma once

/* --- The verdict --- */

/*
 * One unchanged job in 200 may fail. That chance is divided: half goes to the total's interval, and
 * the rest to its parts, to elapsed time and to `compare`'s early looks (the Haybittle-Peto rule).
 */
#define TOTAL_TAIL 0.0025
#define EARLY_TAIL 0.0001
#define PARTS_OF_A_TAIL 0.4
/* With fewer degrees of freedom a margin rests on assumed noise, which a part may well exceed. */
#define LEAST_FREEDOM_OF_PARTS 3
/* Unless --pass-below is given, a pass rules out twice the limit, and at least this percentage. */
#define LEAST_PASS_BELOW 5.0
/* A function below this percentage is tested as a part of its caller, so small changes add up. */
#define LEAST_PART 1.0

/* Noise that is assumed where runs are too few to show it. With it, twice the time still fails. */
#define WORST_NOISE_OF_TIME 0.15
#define WORST_NOISE_OF_COUNTS 0.005
/* Two or three runs that differ by more are believed up to this many times their noise. */
#define MOST_HIDDEN_NOISE 3.0
/* A new build's few runs may show this many times the past's variance by chance (an F test at 2%).
 * Only what they show beyond that is their own. */
#define UNUSUAL_VARIANCE 4.0
/* Runs that agree better than these do so by luck, or by rounding. */
#define LEAST_NOISE 0.001
#define LEAST_NOISE_OF_EXACT 1e-7
/* A count of every occurrence, as of page faults, varies by this many with the address layout. */
#define STRAGGLING_COUNTS 3.0

/* CPU time below this part of the elapsed time need only be unable to add 1% to that. */
#define MINOR_CPU 0.1
/* In percent. No report tells of less, and `compare` does not wait to rule out less. */
#define NEGLIGIBLE 1.0
/* Percent of the samples that may be lost whatever the limit; else half of the limit may be. */
#define LEAST_LOST 0.5
/* Samples above this multiple of the kernel's total show that it left out children. */
#define MOST_SAMPLED 1.05

/* Weights without counts: what profilers usually take a sample for, in nanoseconds and in bytes. */
#define USUAL_PERIOD 1000000
#define USUAL_BYTES (512 << 10)
/* Their common divisor is the period if it is this large, and no run has more samples than this. */
#define SHORTEST_PERIOD 100000
#define MOST_SAMPLES 100000000ULL

/* --- Shares --- */

/* Of all their intervals together (Bonferroni), over the functions that have this many samples. */
#define SHARES_TAIL 0.025
#define LEAST_TESTED_SAMPLES 8
/* In points: what 50% more does to a function that has half of the time. */
#define LEAST_PASS_BELOW_OF_SHARES 10.0

/* --- The explanation, which never changes the verdict --- */

/* In standard errors: a hint about one function, and a claim among many. */
#define HINT_ERRORS 2.0
#define CLAIM_ERRORS 3.5
/* What single runs are taken to differ by, besides their sampling. */
#define USUAL_NOISE 0.02
/* A cause, or one of its chains of callers, has at least one of this many parts of the growth. */
#define MOST_CAUSES 10
/* "Most" of a cost: of a growth that a move, a wait or unnamed code accounts for. */
#define MOST 0.5
/* "Nearly all": of a function's cost through one caller, or of a growth through one chain. */
#define NEARLY_ALL 0.75
/* Two costs or rates are alike within this factor. */
#define ALIKE 1.5
/* A function that costs this many times the one that went is new work, and not a new name. */
#define DEAREST_RENAMING 4.0
/* A thread that runs for under this part of the busiest one's time mostly waits for that one. */
#define MINOR_THREAD 0.2
/* An edit moves few lines, so a shift must pair them better than none by this factor. */
#define LINES_STAY 1.25
/* These bound the time that a search takes. */
#define MOST_CANDIDATES 256
#define MOST_SUSPECTS 64

/* --- trend --- */

/* In points. Fewer than a level are outliers, and a shorter ramp is a step. */
#define SHORTEST_LEVEL 3
#define SHORTEST_DRIFT 8
/* The chance that normal noise gives any series of a history a change. */
#define FALSE_CHANGES 0.002
/* A machine's slow spells span builds, so noise is also measured between means of this many. */
#define SPELL 4
/* Hampel's filter: a point this many deviations from its neighbours' median is an outlier. */
#define OUTLIER_DEVIATIONS 3.5
/* No function counts for more than this share in deciding what stayed; the total for two. */
#define HEAVIEST_VOTE 0.2
/* The least percentages of a run that are told. A drift of all has the errors of its steps too. */
#define LEAST_STEP 0.5
#define LEAST_DRIFT_OF_ALL 2.0
/* In points: a side of a step, the past that the newest runs meet, and a level that has settled. */
#define WIDEST_SIDE 20
#define LONGEST_PAST 40
#define SETTLED 5
