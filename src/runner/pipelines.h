/* A shell gives a pipeline the status of its last command, and so hides one that failed. */
#pragma once

/*
 * The command, in which each simple command of a pipeline also signals the shell's parent if it
 * cannot be run or crashes. Pipelines whose status is tested are left alone, and so are
 * substitutions, and the rest of the text from a `case` or a here-document on. Release with free().
 */
char *with_checked_pipelines(const char *command);

/* 0 for any other signal. */
int status_of_pipeline_signal(int signal);
