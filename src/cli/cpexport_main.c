// The cpexport command.
#include "cli/export_request.h"

#include <string.h>
#include <unistd.h>

enum {
    OPTION_OUTPUT = FIRST_OWN_OPTION,
};

static const struct option_spec option_specs[] = {
    {.help = "Merging:"},
    {OPTION_OUTPUT, 'o', "output", "FILE", "the database to write; all other files are inputs"},
};

static const struct command_spec command = {
    .name = "cpexport",
    .usage = "Usage: cpexport [options] RECORDING OUT.db\n"
             "       cpexport [options] -o OUT.db INPUT...\n"
             "Turn a perf recording into an SQLite database of samples and call paths.\n"
             "RECORDING is a file, a directory, or - for standard input.\n"
             "Each INPUT is such a recording, or a database of cpexport; they are merged.\n",
    .notes = "Example:\n"
             "  perf record -g ./program && cpexport perf.data out.db && cpquery out.db top\n",
    .options = option_specs,
    .option_count = COUNT_OF(option_specs),
    .shared_options = &export_options,
};

static void parse_arguments(struct export_request *request, int argc, char **argv)
{
    const char *value;
    for (int id; (id = options_next(&command, argc, argv, &value));) {
        if (id == OPTION_OUTPUT)
            request->options.database = value;
        else
            export_request_apply(request, id, value);
    }
    if (request->options.database) {
        request->options.inputs = (const char *const *)&argv[optind];
        request->options.input_count = argc - optind;
        if (argc == optind)
            exit_with_usage_error(&command, "needs a recording or a database to read");
    } else if (argc - optind == 2) {
        request->options.recording = argv[optind];
        request->options.database = argv[optind + 1];
    } else {
        exit_with_usage_error(&command, "needs two arguments: a recording, and the database to "
                                        "write; for several inputs, name the database with -o");
    }
    if (strcmp(request->options.database, "-") == 0)
        exit_with_usage_error(&command, "a database cannot go to standard output; name a file");
}

int main(int argc, char **argv)
{
    struct export_request request;
    int status = EXIT_FAILED;
    if (export_request_init(&request, &command, argc)) {
        parse_arguments(&request, argc, argv);
        status = export_request_run(&request);
    }
    export_request_deinit(&request);
    return status;
}
