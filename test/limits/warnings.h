/* test/limits/warnings.h: collects the warnings that osc prints. */
#ifndef TEST_LIMITS_WARNINGS_H
#define TEST_LIMITS_WARNINGS_H

void capture_warnings(void);          /* from now on `stderr` goes to a file */
int count_warnings(const char *text); /* the lines there that hold `text` */

#endif
