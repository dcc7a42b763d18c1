// The predictor as a WebAssembly module: bytes go in, and poses come out. An instance serves one
// client. client/js/jostle/prediction.js is the other side.
#include "client/predict/predictor.h"

#ifdef __wasm__
#define EXPORT(name, result, ...)                                                                  \
    __attribute__((export_name(#name))) result module_##name(__VA_ARGS__);                         \
    result module_##name(__VA_ARGS__)
#else
#define EXPORT(name, result, ...)                                                                  \
    result module_##name(__VA_ARGS__);                                                             \
    result module_##name(__VA_ARGS__)
#endif

static Predictor *predictor;
static Buffer bytes;
static LIST(double) numbers;

// It rises with any change to these functions, or to the structs that they pass.
EXPORT(version, int, void) {
    return 1;
}

// For each new stream.
EXPORT(restart, void, void) {
    predictor_destroy(predictor);
    predictor = predictor_create();
}

// Where to put a payload or an input of this length; and with 0, where the input that `stamp` made
// is.
EXPORT(bytes, char *, uint32_t length) {
    if (length)
        list_resize(&bytes, length);
    return bytes.items;
}

EXPORT(samples, Sample *, uint32_t count) {
    list_resize(predictor_samples(predictor), count);
    return predictor_samples(predictor)->items;
}

EXPORT(take_snapshot, void, double now) {
    predictor_take_snapshot(predictor, reader_of(bytes.items, bytes.count), now);
}

// Returns the length of the input.
EXPORT(stamp, uint32_t, double now) {
    Reader in = reader_of(bytes.items, bytes.count);
    Input input;
    if (input_read(&in, &input)) {
        predictor_stamp(predictor, &input, now);
        bytes.count = 0;
        input_write(&input, &bytes);
    }
    return bytes.count;
}

EXPORT(wants_input, bool, double now) {
    return predictor_wants_input(predictor, now);
}

static void add_numbers(const void *items, size_t size) {
    for (size_t i = 0; i < size / sizeof(double); i++)
        list_push(&numbers, ((const double *)items)[i]);
}

// The tick, how many movers and contacts there are, the cooldowns, the movers and the contacts.
EXPORT(predict, double *, double seen, double now) {
    const Prediction *prediction = predictor_predict(predictor, seen, now);
    const double head[] = {prediction->tick, prediction->movers.count, prediction->contacts.count};
    numbers.count = 0;
    add_numbers(head, sizeof head);
    add_numbers(prediction->cooldowns, sizeof prediction->cooldowns);
    add_numbers(prediction->movers.items, prediction->movers.count * sizeof(PredictedMover));
    add_numbers(prediction->contacts.items, prediction->contacts.count * sizeof(PredictedContact));
    return numbers.items;
}
