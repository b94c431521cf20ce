// The blob, all little-endian: the magic; a checksum of the rest (u64), seeded with the tree's
// fingerprint; whether the weights are real (u32) and their exponent (i32); then for each subject
// its number (u32) and weight (u64).
#include "cpstack/weights.h"

#include "base/containers/hash.h"
#include "base/containers/sort.h"
#include "base/cursor.h"

#include <endian.h>
#include <math.h>

#define MAGIC "cpstack1"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    CHECKED_FROM = MAGIC_SIZE + sizeof(uint64_t),
    FIXED_POINT_BITS = 62,
    LARGEST_EXPONENT = 1200, // is beyond that of any double
};

static bool fail_as_overflow(struct error *err)
{
    return FAIL(err, ERROR_USAGE, "the sum of the weights overflows; divide them by a constant");
}

static double real_of(const struct hash_slot *slot)
{
    uint64_t bits = slot->number - 1;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static bool settle(struct weights *weights, const struct pending_weight *weight)
{
    struct hash_table *table = weight->is_real ? &weights->reals : &weights->integers;
    struct hash_slot *slot = hash_table_find(table, weight->subject);
    uint64_t bits;
    if (weight->is_real) {
        double sum = weight->real + (slot ? real_of(slot) : 0);
        memcpy(&bits, &sum, sizeof bits);
    } else {
        bits = weight->integer + (slot ? slot->number - 1 : 0);
    }
    if (slot)
        slot->number = bits + 1;
    return slot || hash_table_add_number(table, weight->subject, bits + 1);
}

static bool add(struct weights *weights, struct pending_weight weight, struct error *err)
{
    __builtin_prefetch(
        hash_table_home(weight.is_real ? &weights->reals : &weights->integers, weight.subject));
    struct pending_weight *oldest = &weights->pending[weights->count % PENDING_WEIGHTS];
    if (weights->count >= PENDING_WEIGHTS && !settle(weights, oldest))
        return fail_no_memory(err);
    *oldest = weight;
    weights->count++;
    return true;
}

bool weights_add_integer(struct weights *weights, uint32_t subject, int64_t weight,
                         struct error *err)
{
    int64_t sum;
    if (__builtin_add_overflow(weights->integer_sum, weight, &sum))
        return fail_as_overflow(err);
    weights->integer_sum = sum;
    return add(weights, (struct pending_weight){subject, .integer = weight}, err);
}

bool weights_add_real(struct weights *weights, uint32_t subject, double weight, struct error *err)
{
    if (!isfinite(weights->real_sum + weight))
        return fail_as_overflow(err);
    weights->real_sum += weight;
    return add(weights, (struct pending_weight){subject, true, .real = weight}, err);
}

void weights_deinit(struct weights *weights)
{
    hash_table_deinit(&weights->integers);
    hash_table_deinit(&weights->reals);
}

static struct weight_scale choose_scale(const struct weights *weights)
{
    int magnitude;
    frexp(weights->real_sum + (double)weights->integer_sum, &magnitude);
    bool is_real = weights->reals.count;
    return (struct weight_scale){is_real, is_real ? FIXED_POINT_BITS - magnitude : 0};
}

static struct sort_pair *list_table(const struct hash_table *table, bool has_reals,
                                    struct weight_scale scale, struct sort_pair *next)
{
    for (size_t i = 0; i < table->capacity; i++) {
        const struct hash_slot *slot = &table->slots[i];
        if (!slot->number)
            continue;
        uint64_t weight = slot->number - 1;
        if (scale.is_real)
            weight = llround(ldexp(has_reals ? real_of(slot) : (double)weight, scale.exponent));
        *next++ = (struct sort_pair){slot->key, weight};
    }
    return next;
}

static void append_number(struct text *blob, uint64_t number, size_t size)
{
    number = htole64(number);
    text_append(blob, &number, size);
}

bool weights_pack(struct weights *weights, uint64_t fingerprint, struct text *blob,
                  struct error *err)
{
    for (size_t i = 0; i < min_u64(weights->count, PENDING_WEIGHTS); i++)
        if (!settle(weights, &weights->pending[i]))
            return fail_no_memory(err);
    struct weight_scale scale = choose_scale(weights);
    size_t count = weights->integers.count + weights->reals.count;
    struct sort_pair *pairs = calloc(count + 1, sizeof *pairs);
    if (!pairs)
        return fail_no_memory(err);
    list_table(&weights->reals, true, scale, list_table(&weights->integers, false, scale, pairs));
    blob->failed = !sort_pairs(pairs, count);
    text_append_string(blob, MAGIC);
    append_number(blob, 0, sizeof(uint64_t));
    append_number(blob, scale.is_real, sizeof(uint32_t));
    append_number(blob, (uint32_t)scale.exponent, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        append_number(blob, pairs[i].key, sizeof(uint32_t));
        append_number(blob, pairs[i].value, sizeof(uint64_t));
    }
    free(pairs);
    if (blob->failed)
        return fail_no_memory(err);
    uint64_t checksum =
        htole64(hash_bytes(blob->bytes + CHECKED_FROM, blob->length - CHECKED_FROM, fingerprint));
    memcpy(blob->bytes + MAGIC_SIZE, &checksum, sizeof checksum);
    return true;
}

bool is_packed_weights(const void *blob, size_t size)
{
    return size >= MAGIC_SIZE && memcmp(blob, MAGIC, MAGIC_SIZE) == 0;
}

bool weights_unpack(const void *blob, size_t size, uint64_t fingerprint, size_t bound,
                    struct tallies *tallies, struct weight_scale *scale, struct error *err)
{
    struct cursor c = cursor_over(blob, size, HOST_IS_BIG_ENDIAN);
    cursor_take(&c, MAGIC_SIZE);
    uint64_t checksum = cursor_u64(&c), room = INT64_MAX;
    bool is_sound = checksum == hash_bytes(c.at, cursor_left(&c), fingerprint);
    scale->is_real = cursor_u32(&c);
    scale->exponent = (int32_t)cursor_u32(&c);
    is_sound &= scale->exponent >= -LARGEST_EXPONENT && scale->exponent <= LARGEST_EXPONENT;
    while (is_sound && cursor_left(&c)) {
        uint32_t subject = cursor_u32(&c);
        uint64_t weight = cursor_u64(&c);
        if (!(is_sound = subject < bound && !__builtin_sub_overflow(room, weight, &room)))
            break;
        uint32_t tally = tallies_add(tallies, 0, subject, err);
        if (!tally)
            return false;
        tallies_count(tallies, tally, (struct cost){.period = weight});
    }
    return (is_sound && !c.overrun) ||
           FAIL(err, ERROR_USAGE, "the profile is damaged, or was made from another database");
}
