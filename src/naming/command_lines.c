#include "naming/command_lines.h"

// Lists have a space on each side of a word. A value that is not known as one passes for the
// program's name, which is harmless. But a flag that is listed here would swallow that name, and
// the program's options would pass for perf's.
static const char long_with_value[] =
    " --event --filter --pid --tid --realtime --cpu --count --output --freq --mmap-pages"
    " --mmap-flush --call-graph --cgroup --delay --uid --branch-filter --clockid"
    " --proc-map-timeout --clang-path --clang-opt --vmlinux --switch-output-event"
    " --switch-max-files --affinity --max-size --num-thread-synthesize --control --synth"
    " --setup-filter --off-cpu-thresh --type --ldlat --duration --app --symfs ";
#define SHORT_WITH_VALUE "cCDeFGjkmoprtu"
#define SHORT_WITH_REST "ISz" // whose value is optional, and so in the same word

// These take some of those letters as flags of their own.
static const char other_tools[] = " c2c ftrace kmem kvm kwork lock mem sched script stat timechart "
                                  "trace ";
#define SHORT_WITH_VALUE_IN_ALL "ceFo"

struct word {
    const char *at;
    size_t length;
};

static bool is_listed(struct word word, const char *list)
{
    for (const char *at = list; (at = strchr(at, ' ')) && *++at;)
        if (strncmp(at, word.at, word.length) == 0 && at[word.length] == ' ')
            return true;
    return false;
}

// As in /usr/bin/perf, perf_5.10 and simpleperf.
static bool is_recorder(struct word word)
{
    const char *slash = memrchr(word.at, '/', word.length), *name = slash ? slash + 1 : word.at;
    name += has_prefix(name, "simple") ? strlen("simple") : 0;
    if (!has_prefix(name, "perf"))
        return false;
    name += strlen("perf");
    return name + strspn(name, "_-.0123456789") == word.at + word.length;
}

static bool takes_next_word(struct word option, const char *letters)
{
    if (option.at[1] == '-')
        return is_listed(option, long_with_value);
    for (size_t i = 1; i < option.length && !strchr(SHORT_WITH_REST, option.at[i]); i++)
        if (strchr(SHORT_WITH_VALUE, option.at[i]) || strchr(letters, option.at[i]))
            return i + 1 == option.length && strchr(letters, option.at[i]);
    return false;
}

// False at the line's end. An argument may be empty.
static bool next_word(struct word *word)
{
    if (!word->at[word->length])
        return false;
    word->at += word->length + 1;
    word->length = strcspn(word->at, " ");
    return true;
}

// A URL may hold a password, even as the value of --debuginfod.
static void append_word(struct text *out, struct word word)
{
    const char *url = memmem(word.at, word.length, "://", strlen("://"));
    text_format(out, " %.*s", (int)(url ? (size_t)(url - word.at) : word.length), word.at);
}

void command_without_arguments(const char *line, struct text *out)
{
    struct word word = {line, strcspn(line, " ")};
    if (memchr(line, '=', word.length)) // a variable, and no name
        return;
    text_append(out, line, word.length);
    if (!is_recorder(word))
        return;
    const char *letters =
        memmem(line, word.length, "simple", strlen("simple")) ? "cefjmopt" : SHORT_WITH_VALUE;
    bool is_recording = false, is_value = false, is_program = false;
    while (!is_program && next_word(&word)) {
        if (is_value) {
            is_value = false;
        } else if (is_listed(word, " -- ")) {
            append_word(out, word);
            if (!(is_program = next_word(&word)))
                return;
        } else if (word.length > 1 && *word.at == '-') {
            is_value = takes_next_word(word, letters);
        } else if (!is_recording && is_listed(word, other_tools)) {
            letters = SHORT_WITH_VALUE_IN_ALL;
        } else if (!is_recording && is_listed(word, " record rec ")) {
            is_recording = true;
        } else {
            is_program = true;
        }
        if (!is_program || !memchr(word.at, '=', word.length))
            append_word(out, word);
    }
}
