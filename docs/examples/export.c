// Exports a recording through libcpexport, and prints what is missing from the result.
//
//     cc export.c $(pkg-config --cflags --libs cpexport) -o export
//     ./export perf.data out.db
#include <cpexport.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: export RECORDING OUT.db\n", stderr);
        return 2;
    }
    struct cpexport_options options = CPEXPORT_OPTIONS_INIT;
    options.recording = argv[1];
    options.database = argv[2];

    struct cpexport *job = cpexport_new();
    if (!job)
        return 1;
    enum cpexport_status status = cpexport_run(job, &options);
    if (status == CPEXPORT_OK) {
        printf("%" PRIu64 " samples\n", cpexport_get_summary(job)->samples);
        const struct cpexport_diagnostic *note;
        for (size_t i = 0; (note = cpexport_get_diagnostic(job, i)); i++)
            printf("%s: %" PRIu64 "\n", note->kind, note->count);
    } else {
        fprintf(stderr, "%s\n", cpexport_error(job));
    }
    cpexport_free(job);
    return status == CPEXPORT_OK ? 0 : 1;
}
