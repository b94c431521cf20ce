// A profile as a value of SQL: the weights that stack_profile has summed, and the blob that carries
// them to stack_top and stack_tree.
//
// A weight's subject is a path or, past those, the symbol of a sample that has no chain.
#pragma once

#include "base/text.h"
#include "calltree/tallies.h"

enum {
    PENDING_WEIGHTS = 4,
};

// The sums by subject. All zeros is an empty set.
struct weights {
    struct hash_table integers, reals; // hold a sum's bits plus one
    // A ring of the last weights, which wait while their slots are fetched from memory.
    struct pending_weight {
        uint32_t subject;
        bool is_real;
        union {
            int64_t integer;
            double real;
        };
    } pending[PENDING_WEIGHTS];
    size_t count; // of all weights so far
    int64_t integer_sum;
    double real_sum;
};

// The weight is not negative. They fail if the sum overflows.
bool weights_add_integer(struct weights *weights, uint32_t subject, int64_t weight,
                         struct error *err);
bool weights_add_real(struct weights *weights, uint32_t subject, double weight, struct error *err);
void weights_deinit(struct weights *weights);

// `fingerprint` stands for the tree that the subjects are of. Call it once, after the last weight.
bool weights_pack(struct weights *weights, uint64_t fingerprint, struct text *blob,
                  struct error *err);

// The roll-ups sum integers, so real weights are in fixed point: their sum takes 62 bits.
struct weight_scale {
    bool is_real;
    int32_t exponent; // of the power of two by which they were multiplied
};

// Adds a tally for each weight. Their sum fits an int64_t, and their subjects are below `bound`.
bool weights_unpack(const void *blob, size_t size, uint64_t fingerprint, size_t bound,
                    struct tallies *tallies, struct weight_scale *scale, struct error *err);

// Whether it starts as such a blob does.
bool is_packed_weights(const void *blob, size_t size);
