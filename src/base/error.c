#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
    PASS_FORMAT(format, vsnprintf, err->message, sizeof err->message);
    err->kind = kind;
}

void error_set_errno(struct error *err, enum error_kind kind, int code, const char *format, ...)
{
    PASS_FORMAT(format, vsnprintf, err->message, sizeof err->message);

    char cause[128];
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %s",
             strerror_r(code, cause, sizeof cause));
    err->kind = code == ENOMEM ? ERROR_NO_MEMORY : kind;
}
