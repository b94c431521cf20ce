// Makes a database from stacks that are written out by name, through a synthetic recording and the
// real cpexport. In a stack, | separates the frames, outermost first, and a frame is one of:
//
//     name      a function of a JIT, whose map the sketch writes
//     name#2    another compiled copy of that function
//     k:name    a function of the kernel
//     ?1, ?2    places in the JIT that have no name
//     !1, !2    addresses at which nothing is mapped
#pragma once

#include "base/containers/vector.h"
#include "support/recording_builder.h"
#include "support/scratch.h"

// Set the first four fields, add any events to the builder, and then start.
struct sketch {
    struct scratch *scratch;
    struct builder *builder;
    int32_t pid;   // of the process "app"; others are forked from it
    uint64_t base; // where its code is loaded
    VECTOR(const char *) frames;
};

void sketch_start(struct sketch *sketch);

// The sample's other fields are those of a `struct sample_spec`; its pid is the sketch's by
// default. A stack that starts with = is a single frame, with no chain.
#define sketch_sample(sketch, stack, ...) \
    sketch_add(sketch, stack, (struct sample_spec){__VA_ARGS__})
void sketch_add(struct sketch *sketch, const char *stack, struct sample_spec sample);

// Ends the sketch and destroys its builder.
void sketch_export(struct sketch *sketch, const char *options, const char *database);

// Makes the JIT's functions pass for a compiled program's, in which twins stay apart.
void sketch_pass_as_compiled(struct scratch *scratch, const char *database);

// A small profile whose shares are easy to check; sketch.c lists its samples. The events are
// alignment-faults, which has no samples, cpu-clock and page-faults.
void sketch_example(struct scratch *scratch, const char *options, const char *database);
